// CivetWeb, and what ibscope needs of it beyond its interface. cmake/civetweb.cmake makes the included file.

static __thread int ibscope_worker_ends;

#include "civetweb_edited.c"

// Lets one thread end another's connection.
int ibscope_socket_of(const struct mg_connection* connection) {
  return connection->client.sock;
}

// Serves connections on the calling thread, until the server stops or the thread calls ibscope_end_worker().
void ibscope_run_worker(struct mg_context* context) {
  struct mg_connection connection = {0};
  connection.phys_ctx = context;
  worker_thread_run(&connection);
}

// Makes ibscope_run_worker() return after the current connection.
void ibscope_end_worker(void) {
  ibscope_worker_ends = 1;
}
