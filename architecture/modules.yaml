# Who may import what, and who owns which table. `go run ./tools/repocheck` enforces it.
# Paths are relative to root, and a path covers everything below it. The import rules
# do not bind _test.go files.

root: services/server
go_module: example.com/bothy/services/server

# A module lives in internal/modules/<name> and has a README.md. Of another module it imports
# only the root package, its port. Its queries name only its own tables. Each table has a class:
#   content    What people and agents wrote or uploaded, or what tells of it. A query that selects
#              from it filters by @visible_channel_ids, or says why it need not in a line
#              "-- visibility: <reason>" below its "-- name:" line.
#   personal   Other data about a person.
#   neither    Nothing that an export or an erasure has to reach.
modules:
  audit:
    tables:
      audit_log: personal
  identity:
    tables:
      principals: personal
      groups: neither
      group_members: personal
      tokens: personal
      logins: personal
      sign_in_links: personal
      sign_in_notices: personal
      identities: personal
      used_sign_in_flows: neither
      login_attempts: personal
      invitations: neither
      invitation_groups: neither
      ticket_key: neither
      instance: neither
  authz:
    imports: [identity]
    tables:
      grants: personal
      permission_version: neither
      agent_conversations: neither
  chat:
    imports: [identity, authz]
    tables:
      spaces: content
      channels: content
      threads: content
      forum_tags: content
      thread_tags: neither
      thread_titlers: neither
  agents:
    imports: [identity, chat]
    tables:
      agents: neither
  inbox:
    imports: [identity, chat]
    tables:
      drafts: content
      read_states: personal
      inbox_items: content
      inbox_rebuild: neither
      channel_preferences: personal
  files:
    imports: [identity, chat]
    tables:
      files: content
      file_upload_sessions: neither
      file_upload_parts: neither
      file_totals: neither
      file_scanner_state: neither
      file_store_owner: neither
      message_attachments: content
  messaging:
    imports: [identity, chat, inbox, files]
    tables:
      messages: content
      mentions: content
      message_revisions: content
      reactions: content
  runs:
    imports: [identity, authz, chat, agents, inbox, files, messaging]
    tables:
      runs: content
      run_text: content
      run_steps: content
      run_people: personal
      run_followups: content
      removed_runs: neither
      run_budgets: neither
      run_heartbeat: neither
      invocation_key: neither
      agent_consumers: neither
      agent_commands: neither
  automations:
    imports: [identity, authz, chat, files, messaging, runs]
    tables:
      automations: content
      hooks: neither
      hook_deliveries: neither
      hook_topics: neither
      schedules: neither
  notify:
    imports: [identity, authz, chat, inbox, messaging, runs]
    tables:
      push_key: neither
      push_subscriptions: personal
      notification_settings: personal
      socket_activity: personal
      push_deliveries: personal
  savedtexts:
    tables:
      saved_texts: content
  search:
    imports: [identity, chat, files, messaging]
    tables:
      search_documents: content
      search_rebuild: neither
  importer:
    imports: [identity, authz, chat, inbox, files, messaging]
    tables:
      import_keys: neither
      removed_imports: neither
  lifecycle:
    imports: [identity, authz, chat, files, messaging]
    tables:
      erasures: neither
      exports: personal
      export_sources: neither
  sync:
    imports: [identity, chat, inbox, messaging, runs, notify]

# Open to every module.
shared: [internal/kernel, internal/platform, internal/api, internal/exportzip, internal/markdown, internal/slack]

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
    imports: [internal/platform, internal/kernel, migrations]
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
    imports: [internal/instance, internal/wire, internal/platform, internal/kernel, internal/api, internal/modules/files/adapters/clamd,
              internal/modules/files/adapters/transcription, internal/modules/identity/adapters/provider,
              internal/modules/files/adapters/extract]
    modules: ports
  internal/exportzip:
    imports: [internal/api, internal/markdown]
  internal/instance:
    imports: [internal/backup, internal/wire, internal/platform, internal/kernel, internal/api]
  internal/kernel:
    imports: [internal/api]
  internal/markdown: {}
  internal/platform:
    imports: [internal/kernel, internal/api, migrations]
  internal/slack:
    imports: [internal/markdown]
  internal/wire:
    imports: [internal/bridge/mcpserver, internal/platform, internal/kernel, internal/api, migrations]
    modules: whole
  migrations: {}
  test:
    imports: [internal, client, migrations]

# Tables whose owner is not a module.
other_tables:
  internal/kernel/eventlog:
    event_counter: neither
    event_log: content
    event_followers: neither
  internal/platform/idempotency:
    idempotency_keys: content

# The owner of a table with content or personal data subscribes "<owner>.OnExport" and
# "<owner>.OnErase" in internal/wire. What these tables hold is older than that rule, and has
# no hooks yet. A table from a later migration than theirs cannot join the list.
tables_without_hooks:
  - event_log
  - idempotency_keys
  - search_documents
