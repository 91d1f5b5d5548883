network:
  name: Test

server:
  name: ergo.test
  listeners:
    "127.0.0.1:{{.Port}}":
    "127.0.0.1:{{.TLSPort}}":
      tls: {cert: "{{.Cert}}", key: "{{.Key}}"}
    "127.0.0.1:{{.WSPort}}":
      websocket: true
    "127.0.0.1:{{.WSSPort}}":
      websocket: true
      tls: {cert: "{{.Cert}}", key: "{{.Key}}"}
  sts: {enabled: {{.STS}}, port: {{.TLSPort}}, duration: 1h}
  casemapping: ascii
  enforce-utf8: true
  lookup-hostnames: false
  check-ident: false
  max-sendq: 96k
  compatibility: {allow-truncation: false}
  ip-limits: {count: false, throttle: false}

accounts:
  authentication-enabled: true
  advertise-scram: true
  registration: {enabled: true, bcrypt-cost: 4}

channels:
  default-modes: +nt

datastore:
  path: "{{.Dir}}/ergo.db"

logging:
  - {method: stderr, type: server, level: info}

limits: {nicklen: 32, channellen: 64, awaylen: 390, kicklen: 390, topiclen: 390, monitor-entries: 100, whowas-entries: 100, chan-list-modes: 100,
         multiline: {max-bytes: 4096, max-lines: 100}}

history: {enabled: true, channel-length: 2048, client-length: 256, chathistory-maxmessages: 1000,
          retention: {allow-individual-delete: true}}

# Ergo throttles nothing unless told to. These are the values it ships with.
fakelag:
  enabled: true
  burst-limit: 5
  messages-per-window: 2
  window: 1s
  cooldown: 2s
  command-budgets: {WHO: 4, MONITOR: 1, CHATHISTORY: 16, MARKREAD: 16}

metadata:
  enabled: true
  max-keys: 100
  max-subs: 100
  client-throttle: {enabled: true, max-attempts: 10, duration: 2m}
