# See docs/install.md. With --with system_civetweb, the distribution's library takes the place of Source1.
%bcond_with system_civetweb
%global services ibscope.service ibscope-local.service 'ibscope@*.service'

# ./run release defines "staged" as a tree that is ready, with the libraries that it carries.
%if %{defined staged}
%undefine dist
%global debug_package %{nil}
%global __os_install_post %{nil}
%global _build_id_links none
%global _docdir %{_datadir}/doc
# These are what RHEL 8's rpm reads, in FIPS mode too.
%global _binary_payload w6.xzdio
%global _binary_filedigest_algorithm 8
%endif

Name:           ibscope
Version:        0.2.0
Release:        1%{?dist}
Summary:        Prometheus exporter for InfiniBand
# The source states no licence of its own. The notices of what is compiled in are among the documents.
License:        NOASSERTION
%if %{defined staged}
# The carried libraries are nobody else's to use, and ask nothing of the host.
AutoReqProv:    no
Requires:       glibc >= 2.28
%else
Source0:        ibscope-%{version}.tar.gz
%if %{with system_civetweb}
BuildRequires:  civetweb-devel
%else
Source1:        civetweb.tar.gz
Provides:       bundled(civetweb)
%endif

BuildRequires:  cmake >= 3.22, gcc-c++ >= 11, ninja-build, gawk
BuildRequires:  cmake(CLI11), cmake(fmt), cmake(nlohmann_json)
BuildRequires:  pkgconfig(libibumad), pkgconfig(libibmad), pkgconfig(libibnetdisc)
BuildRequires:  pkgconfig(prometheus-cpp-core), pkgconfig(libutf8proc), pkgconfig(libisal), pkgconfig(zlib)
BuildRequires:  pkgconfig(libcurl), pkgconfig(openssl) >= 3, pkgconfig(libcrypt), pkgconfig(yaml-cpp)
%endif
Requires(post): systemd

%description
Reads every port of a fabric from one host, shows how much of each link is
lost to waiting, and names the port that causes it.

It comes with Grafana dashboards, Prometheus rules and systemd services,
none of which is enabled on installation.

%if %{defined staged}
%install
mkdir -p "%{buildroot}"
cp -a "%{staged}/." "%{buildroot}"
%else
%prep
%setup -q
%if %{without system_civetweb}
mkdir build-civetweb
tar -xf %{SOURCE1} -C build-civetweb --strip-components=1
%endif

%build
%{?set_build_flags}
cmake -B build -G Ninja -DIBSCOPE_TESTS=OFF -DCMAKE_INSTALL_PREFIX=%{_prefix} \
  -DCMAKE_INSTALL_DOCDIR=%{_docdir}/ibscope
cmake --build build %{?_smp_mflags} --target ibscope

%install
DESTDIR=%{buildroot} cmake --install build
install -D -m 644 -t %{buildroot}%{_sysconfdir}/default deploy/default/*
%endif

# Not the usual macros, since they apply presets, and a preset could enable a sweep on every host.
%post
systemd-sysusers ibscope.conf
if [ -S /run/udev/control ]; then
  udevadm control --reload || :
  udevadm trigger --action=change --subsystem-match=infiniband_mad || :
fi
[ ! -d /run/systemd/system ] || systemctl daemon-reload || :

%preun
if [ "$1" -eq 0 ]; then
  [ ! -d /run/systemd/system ] || systemctl stop %{services} || :
  systemctl --no-reload disable ibscope.service ibscope-local.service ibscope@.service || :
fi

%postun
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload || :
  [ "$1" -eq 0 ] || systemctl try-restart %{services} || :
fi

%files
%{_bindir}/ibscope
%if %{defined staged}
%{_prefix}/lib/ibscope
%endif
%{_datadir}/ibscope
%{_mandir}/man1/ibscope.1*
%{_docdir}/ibscope
%{_prefix}/lib/systemd/system/ibscope.service
%{_prefix}/lib/systemd/system/ibscope@.service
%{_prefix}/lib/systemd/system/ibscope-local.service
%{_prefix}/lib/sysusers.d/ibscope.conf
%{_prefix}/lib/udev/rules.d/70-ibscope.rules
%config(noreplace) %{_sysconfdir}/default/ibscope
%config(noreplace) %{_sysconfdir}/default/ibscope-local
