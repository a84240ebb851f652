// Requests to the exporter's JSON API.

const PATIENCE_MS = 15_000;

/**
 * Throws if the exporter does not answer. Its own refusals are replies.
 * @param {string} route
 * @param {Record<string, string | number | boolean | string[]>} parameters
 * @param {AbortSignal} signal
 * @returns {Promise<Reply<any>>}
 */
export async function ask(route, parameters, signal) {
  // Not the document's address, which may hold a password that fetch would refuse.
  const url = new URL(`api/v1/${route}`, location.origin + location.pathname);
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) url.searchParams.append(name, String(value));
  }
  const response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(PATIENCE_MS)]) });
  if (response.headers.get("Content-Type")?.startsWith("application/json")) {
    const body = await response.json();
    if (body.collectors) return response.ok ? { data: body } : { error: body.error };
  }
  // A proxy's error page or a request to log in.
  throw new Error(`HTTP status ${response.status}`);
}

/** Why `ask` threw. @param {unknown} error */
export function failureWords(error) {
  if (error instanceof TypeError || !(error instanceof Error)) return "no connection";
  return error.name === "TimeoutError" ? `no answer in ${PATIENCE_MS / 1000} s` : error.message;
}
