# Read by the service, and by every `sudo bothy ...`.
# All keys: /usr/share/doc/bothy/docs/operations/configuration.md
# After a change: sudo bothy config check && sudo systemctl restart bothy

data_dir: /var/lib/bothy

http:
  listen: 127.0.0.1:8080
  # Behind a TLS proxy on this machine:
  # public_url: https://chat.example.com
  # trusted_proxies: [127.0.0.1]
