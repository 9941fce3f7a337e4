name: seckill
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: web
maintainer: seckill <seckill@localhost>
description: |
  Flash-sale service on Redis, NATS and MySQL
  Sells a fixed stock to a crowd, first come, first served. It runs its own
  stores from the recommended packages, or uses the servers that it is given.
# Without the certificates, no store, webhook or identity provider can be reached by TLS.
depends: [adduser, ca-certificates]
recommends: [redis-server, mariadb-server]
contents:
  - src: dist/seckill-linux-${ARCH}
    dst: /usr/bin/seckill
    expand: true
    file_info: {mode: 0755}
  - src: .ci/deb/seckill.service
    dst: /lib/systemd/system/seckill.service
    file_info: {mode: 0644}
  - src: .ci/deb/seckill.env
    dst: /etc/seckill/seckill.env
    type: config|noreplace
    file_info: {mode: 0640}
  - src: docs/*.md
    dst: /usr/share/doc/seckill/
    file_info: {mode: 0644}
  - src: docs/alerts.yaml
    dst: /usr/share/doc/seckill/alerts.yaml
    file_info: {mode: 0644}
scripts:
  postinstall: .ci/deb/postinst
  preremove: .ci/deb/prerm
  postremove: .ci/deb/postrm
