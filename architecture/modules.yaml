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
#   neither    Ids, digests, numbers and settings, which no export or erasure has to reach.
# A table of the first two classes lists the hooks that cover it: export, and erase or delete. With
# only one of the two it says why, in "because". docs/extending.md says how a hook is verified.
modules:
  audit:
    tables:
      audit_log: {class: personal, hooks: [export, erase]}
  identity:
    tables:
      principals: {class: personal, hooks: [export, erase]}
      groups: neither # An owner's name for a group.
      group_members: {class: personal, hooks: [export, erase]}
      tokens: {class: personal, hooks: [export, erase]}
      logins: {class: personal, hooks: [export, erase]}
      sign_in_links: {class: personal, hooks: [erase],
        because: it holds only the digest of a secret}
      sign_in_notices: {class: personal, hooks: [export, erase]}
      identities: {class: personal, hooks: [export, erase]}
      used_sign_in_flows: neither
      login_attempts: neither # Digests of handles, for auth.failed_login_window.
      invitations: neither # An owner's name for a link. It has nothing of those who join.
      invitation_groups: neither
      ticket_key: neither
      instance: neither
  authz:
    imports: [identity]
    tables:
      grants: {class: personal, hooks: [export, erase]}
      permission_version: neither
      agent_conversations: neither
  chat:
    imports: [identity, authz]
    tables:
      spaces: {class: content, hooks: [export by Labels],
        because: it is the team's and stays}
      channels: {class: content, hooks: [export by Channel],
        because: it is the team's and stays}
      threads: {class: content, hooks: [export by ThreadsAfter, erase]}
      forum_tags: {class: content, hooks: [export by Labels],
        because: it is the team's and stays}
      thread_tags: neither
      thread_titlers: neither
  agents:
    imports: [identity, chat]
    tables:
      agents: neither
  inbox:
    imports: [identity, chat]
    tables:
      drafts: {class: content, hooks: [export, erase, delete]}
      read_states: {class: personal, hooks: [export, erase, delete]}
      inbox_items: {class: content, hooks: [export, erase, delete]}
      inbox_rebuild: neither
      channel_preferences: {class: personal, hooks: [export, erase]}
  files:
    imports: [identity, chat]
    tables:
      files: {class: content, hooks: [export, erase]}
      file_upload_sessions: neither
      file_upload_parts: neither
      file_totals: neither
      file_scanner_state: neither
      file_store_owner: neither
      message_attachments: {class: content, hooks: [export, delete by DeleteForMessages]}
  messaging:
    imports: [identity, chat, inbox, files]
    tables:
      messages: {class: content, hooks: [export by LoadWithHistory, erase]}
      mentions: {class: content, hooks: [export, erase]}
      message_revisions: {class: content, hooks: [export by LoadWithHistory, erase]}
      reactions: {class: content, hooks: [export, erase]}
  runs:
    imports: [identity, authz, chat, agents, inbox, files, messaging]
    tables:
      runs: {class: content, hooks: [export, erase, delete]}
      run_text: {class: content, hooks: [export, erase, delete]}
      run_steps: {class: content, hooks: [export, erase, delete]}
      run_people: {class: personal, hooks: [delete],
        because: it only ties a run to people and messages}
      run_followups: {class: content, hooks: [delete],
        because: it only ties a run to people and messages}
      removed_runs: {class: neither, hooks: [delete]}
      run_budgets: neither
      run_heartbeat: neither
      invocation_key: neither
      agent_consumers: neither
      agent_commands: neither # What a program says about itself. It replaces them as a whole.
  automations:
    imports: [identity, authz, chat, files, messaging, runs]
    tables:
      automations: {class: content, hooks: [export, erase]}
      hooks: neither
      hook_deliveries: neither # Digests and outcomes. The text of a delivery is a message.
      hook_topics: {class: neither, hooks: [delete]}
      schedules: neither
  notify:
    imports: [identity, authz, chat, inbox, messaging, runs]
    tables:
      push_key: neither
      push_subscriptions: {class: personal, hooks: [export, erase]}
      notification_settings: {class: personal, hooks: [export, erase]}
      socket_activity: {class: personal, hooks: [erase],
        because: it is out of date within minutes}
      push_deliveries: {class: personal, hooks: [export, erase]}
  savedtexts:
    tables:
      saved_texts: {class: content, hooks: [export, erase]}
  search:
    imports: [identity, chat, files, messaging]
    tables:
      search_documents: {class: content, hooks: [delete],
        because: it copies from messages and files}
      search_rebuild: neither
  importer:
    imports: [identity, authz, chat, inbox, files, messaging]
    tables:
      import_keys: {class: neither, hooks: [erase]}
      removed_imports: {class: neither, hooks: [delete]}
  lifecycle:
    imports: [identity, authz, chat, files, messaging]
    tables:
      erasures: neither
      exports: {class: personal, hooks: [export, erase, delete]}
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
    imports: [internal/api, internal/kernel/ids, internal/markdown]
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
    event_log: {class: content, hooks: [erase],
      because: it copies from other tables}
    event_followers: neither
  internal/platform/idempotency:
    idempotency_keys: {class: content, hooks: [erase],
      because: it copies from other tables}
