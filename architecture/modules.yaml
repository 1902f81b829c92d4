# Who may import what, and who owns which table. `go run ./tools/repocheck` enforces it.
# Paths are relative to root, and a path covers everything below it. The import rules
# do not bind _test.go files.

root: services/server
go_module: example.com/bothy/services/server

# A module lives in internal/modules/<name> and has a README.md. Of another module it imports
# only the root package, its port. Its queries name only its own tables.
modules:
  audit:
    tables: [audit_log]
  identity:
    tables: [principals, groups, group_members, tokens, logins, sign_in_links, sign_in_notices, login_attempts]
  authz:
    imports: [identity]
    tables: [grants, permission_version]
  chat:
    imports: [identity, authz]
    tables: [spaces, channels, threads, forum_tags]
  agents:
    imports: [identity, chat]
    tables: [agents]
  files:
    imports: [identity, chat]
    tables: [files, file_upload_sessions, file_upload_parts, file_scanner_state, file_store_owner, message_attachments]
  messaging:
    imports: [identity, chat, files]
    tables: [messages, mentions, message_revisions, reactions]
  runs:
    imports: [identity, authz, chat, agents, files, messaging]
    tables: [runs, run_people, run_followups, run_heartbeat, invocation_key]
  search:
    imports: [identity, chat, files, messaging]
    tables: [search_documents, search_cursor]
  sync:
    imports: [audit, identity, authz, chat, agents, files, messaging, runs]
    tables: [agent_consumers, drafts, read_states]

# Open to every module.
shared: [internal/kernel, internal/platform, internal/api]

# What a module's domain folder may not import, so that its rules stay pure.
domain_forbids:
  - database/sql
  - net/http
  - github.com/jackc
  - github.com/pressly/goose
  - github.com/riverqueue
  - example.com/bothy/services/server/internal/kernel/txn
  - example.com/bothy/services/server/internal/platform

# Every other folder with Go code. Besides its imports, a folder may use:
#   modules: ports   the root package of any module
#   modules: whole   any package of any module
# With no_libraries it imports nothing from outside but the standard library.
folders:
  client: {}
  cmd/bothy:
    imports: [internal/cli]
    no_libraries: true
  internal/api: {}
  internal/backup:
    imports: [internal/platform, internal/kernel, internal/api, migrations,
              internal/modules/files/app, internal/modules/files/domain, internal/modules/files/adapters/fs, internal/modules/files/adapters/s3]
    modules: ports
  internal/bridge:
    imports: [client]
  internal/cli:
    imports: [internal/backup, internal/bridge, internal/demo, internal/doctor, internal/instance, internal/wire,
              internal/platform, internal/kernel, internal/api, client]
    modules: ports
  internal/demo:
    imports: [internal/instance, internal/wire, internal/platform, internal/kernel, internal/api, client, internal/modules/files/adapters/clamd]
    modules: ports
  internal/doctor:
    imports: [internal/instance, internal/wire, internal/platform, internal/kernel, internal/api,
              internal/modules/files/domain, internal/modules/files/adapters/clamd, internal/modules/files/adapters/s3]
    modules: ports
  internal/instance:
    imports: [internal/backup, internal/wire, internal/platform, internal/kernel, internal/api]
  internal/kernel:
    imports: [internal/api]
  internal/platform:
    imports: [internal/kernel, internal/api, migrations]
  internal/wire:
    imports: [internal/platform, internal/kernel, internal/api, migrations]
    modules: whole
  migrations: {}
  test:
    imports: [internal, client, migrations]

# Tables whose owner is not a module.
other_tables:
  internal/kernel/eventlog: [event_counter, event_log]
  internal/platform/idempotency: [idempotency_keys]

# A query that selects from one of these filters by @visible_channel_ids, or says why
# it need not in a line "-- visibility: <reason>" below its "-- name:" line.
content_tables:
  - spaces
  - channels
  - threads
  - forum_tags
  - messages
  - mentions
  - message_revisions
  - reactions
  - drafts
  - search_documents
  - files
  - message_attachments
  - runs
  - run_followups
  - event_log
