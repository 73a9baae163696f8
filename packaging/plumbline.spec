%{!?_unitdir:%global _unitdir /usr/lib/systemd/system}
%{!?_sysusersdir:%global _sysusersdir /usr/lib/sysusers.d}
%{!?_tmpfilesdir:%global _tmpfilesdir /usr/lib/tmpfiles.d}

Name:           plumbline
Version:        0.2.0
Release:        1%{?dist}
Summary:        Regression monitor for an HPC cluster's fabric
License:        Apache-2.0 AND MIT
Source0:        %{name}-%{version}.tar.gz

# libcsv is in EPEL; several -devel packages are in CRB (PowerTools on EL8).
BuildRequires:  gcc make pkgconf-pkg-config systemd-rpm-macros
BuildRequires:  sqlite-devel libmicrohttpd-devel libcurl-devel jansson-devel libyaml-devel
BuildRequires:  libcsv-devel zlib-devel systemd-devel openmpi-devel libfabric-devel
Requires:       openmpi procps-ng
Requires(post): systemd
Recommends:     libfabric %{name}-facts

# Enterprise Linux keeps Open MPI outside the library path, and marks what it provides.
%global __requires_exclude ^libmpi\\.so

%description
plumbline keeps submitting small MPI and libfabric probe jobs, stores their
results, finds regressions statistically, and says which node, switch or
firmware change is to blame. It sends alerts and serves a dashboard.

%package facts
Summary:        Reports a compute node's facts and counters to plumbline

%description facts
A small program for the nodes' health check. It tells plumbline of a firmware
change, a narrowed link or a rising error counter on a node that is busy.

%prep
%setup -q

%build
%{?set_build_flags}
%make_build

%install
%make_install PREFIX=%{_prefix} UNITDIR=%{_unitdir} SYSUSERSDIR=%{_sysusersdir} \
    TMPFILESDIR=%{_tmpfilesdir}
install -d %{buildroot}%{_sysconfdir}/plumbline

%post
systemd-sysusers %{_sysusersdir}/plumbline.conf
systemd-tmpfiles --create %{_tmpfilesdir}/plumbline.conf
%{?systemd_post:%systemd_post plumbline.service}

%preun
%{?systemd_preun:%systemd_preun plumbline.service}

%postun
%{?systemd_postun_with_restart:%systemd_postun_with_restart plumbline.service}

%files
%{_bindir}/plumbline
%{_bindir}/plumbline-probe
%{_unitdir}/plumbline.service
%{_sysusersdir}/plumbline.conf
%{_tmpfilesdir}/plumbline.conf
%{_mandir}/man1/plumbline.1*
%{_mandir}/man1/plumbline-probe.1*
%{_mandir}/man5/plumbline*
%{_datadir}/bash-completion/completions/plumbline
%{_datadir}/doc/plumbline
%dir %{_sysconfdir}/plumbline

%files facts
%{_bindir}/plumbline-facts
%{_mandir}/man1/plumbline-facts.1*

%changelog
* Thu Dec 31 2026 The plumbline maintainers <maintainers@example.org> - 0.2.0-1
- CHANGELOG.md lists the changes, and the steps of an upgrade.

* Fri Dec 25 2026 The plumbline maintainers <maintainers@example.org> - 0.1.0-1
- The first release.
