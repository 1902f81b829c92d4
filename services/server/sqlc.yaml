version: "2"

# One entry per owner of tables. Each gets only the models that its queries use.
# A nullable id or time needs no pointer: platform/pg maps NULL to the zero value.
sql:
  - &owner
    engine: postgresql
    schema: migrations
    queries: internal/kernel/eventlog/queries
    gen:
      go: &go
        out: internal/kernel/eventlog/sqlcgen
        package: sqlcgen
        sql_package: pgx/v5
        omit_unused_structs: true
        omit_sqlc_version: true
  - <<: *owner
    queries: internal/platform/idempotency/queries
    gen: {go: {<<: *go, out: internal/platform/idempotency/sqlcgen}}
  - <<: *owner
    queries: internal/modules/audit/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/audit/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/identity/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/identity/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/authz/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/authz/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/chat/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/chat/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/agents/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/agents/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/messaging/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/messaging/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/runs/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/runs/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/automations/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/automations/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/inbox/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/inbox/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/files/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/files/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/notify/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/notify/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/savedtexts/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/savedtexts/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/search/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/search/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/importer/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/importer/adapters/postgres/sqlcgen}}
  - <<: *owner
    queries: internal/modules/lifecycle/adapters/postgres/queries
    gen: {go: {<<: *go, out: internal/modules/lifecycle/adapters/postgres/sqlcgen}}

overrides:
  go:
    rename:
      ids: IDs
      quoted_ids: QuotedIDs
      member_ids: MemberIDs
      recipient_ids: RecipientIDs
      group_ids: GroupIDs
      parent_ids: ParentIDs
      actor_ids: ActorIDs
      space_ids: SpaceIDs
      channel_ids: ChannelIDs
      thread_ids: ThreadIDs
      resource_ids: ResourceIDs
      client_msg_ids: ClientMsgIDs
      correlation_ids: CorrelationIDs
      tag_ids: TagIDs
      tagged_ids: TaggedIDs
      author_ids: AuthorIDs
      principal_ids: PrincipalIDs
      message_ids: MessageIDs
      about_message_ids: AboutMessageIDs
      earlier_message_ids: EarlierMessageIDs
      visible_channel_ids: VisibleChannelIDs
      subject_ids: SubjectIDs
      run_ids: RunIDs
      reply_to_ids: ReplyToIDs
      file_ids: FileIDs
      agent_ids: AgentIDs
      event_ids: EventIDs
      reader_ids: ReaderIDs
      person_ids: PersonIDs
      subscription_ids: SubscriptionIDs
      item_ids: ItemIDs
      source_ids: SourceIDs
      build_ids: BuildIDs
    overrides:
      - {db_type: uuid, go_type: github.com/google/uuid.UUID}
      - {db_type: uuid, go_type: github.com/google/uuid.UUID, nullable: true}
      - {db_type: timestamptz, go_type: time.Time}
      - {db_type: timestamptz, go_type: time.Time, nullable: true}
      - {db_type: text, go_type: github.com/jackc/pgx/v5/pgtype/zeronull.Text, nullable: true}
      - {db_type: pg_catalog.int8, go_type: github.com/jackc/pgx/v5/pgtype/zeronull.Int8, nullable: true}
      - {column: principals.kind, go_type: {import: example.com/bothy/services/server/internal/api, type: PrincipalKind}}
      - {column: grants.subject_kind, go_type: {import: example.com/bothy/services/server/internal/api, type: SubjectKind}}
      - {column: grants.target_kind, go_type: {import: example.com/bothy/services/server/internal/api, type: TargetKind}}
      - {column: grants.level, go_type: {import: example.com/bothy/services/server/internal/api, type: Level}}
      - {column: channels.kind, go_type: {import: example.com/bothy/services/server/internal/api, type: ChannelKind}}
      - {column: spaces.retention_days, go_type: int}
      - {column: channels.retention_days, go_type: {type: int, pointer: true}}
      - {column: channels.posting, go_type: {import: example.com/bothy/services/server/internal/api, type: Posting}}
      - {column: threads.kind, go_type: {import: example.com/bothy/services/server/internal/api, type: ThreadKind}}
      - {column: threads.state, go_type: {import: example.com/bothy/services/server/internal/api, type: ThreadState}}
      - {column: threads.title_source, go_type: {import: example.com/bothy/services/server/internal/api, type: TitleSource}}
      - {column: agents.budget, go_type: {import: example.com/bothy/services/server/internal/api, type: AgentBudget}}
      - {column: run_budgets.told_limits, go_type: {import: example.com/bothy/services/server/internal/api, type: AgentBudget}}
      - {column: agents.operator_config, go_type: {import: example.com/bothy/services/server/internal/api, type: OperatorConfig}}
      - {column: messages.origin, go_type: {import: example.com/bothy/services/server/internal/api, type: Origin}}
      - {column: messages.kind, go_type: {import: example.com/bothy/services/server/internal/api, type: MessageKind}}
      - {column: event_log.type, go_type: {import: example.com/bothy/services/server/internal/api, type: EventType}}
      - {column: runs.state, go_type: {import: example.com/bothy/services/server/internal/api, type: RunState}}
      - {column: runs.cause, go_type: {import: example.com/bothy/services/server/internal/api, type: RunCause}}
      - {column: automations.kind, go_type: {import: example.com/bothy/services/server/internal/api, type: AutomationKind}}
      - {column: automations.paused_reason, go_type: {import: example.com/bothy/services/server/internal/api, type: PausedReason}}
      - {column: schedules.last_outcome, go_type: {import: example.com/bothy/services/server/internal/api, type: ScheduleOutcome, pointer: true}}
      - {column: tokens.scopes, go_type: {import: example.com/bothy/services/server/internal/api, type: Scope, slice: true}}
      - {column: grants.capabilities, go_type: {import: example.com/bothy/services/server/internal/api, type: Capability, slice: true}}
      - {column: files.upload_state, go_type: {import: example.com/bothy/services/server/internal/api, type: FileUploadState}}
      - {column: files.scan_status, go_type: {import: example.com/bothy/services/server/internal/api, type: ScanStatus}}
      - {column: files.purpose, go_type: {import: example.com/bothy/services/server/internal/api, type: FilePurpose}}
      - {column: run_steps.step, go_type: {import: example.com/bothy/services/server/internal/api, type: RunStep}}
      - {column: messages.components, go_type: {import: example.com/bothy/services/server/internal/api, type: RunInput, slice: true}}
      - {column: runs.awaited_files, go_type: {import: example.com/bothy/services/server/internal/api, type: UnreadyFile, slice: true}}
      - {column: runs.missing_files, go_type: {import: example.com/bothy/services/server/internal/api, type: UnreadyFile, slice: true}}
      - {column: runs.setup, go_type: {import: example.com/bothy/services/server/internal/api, type: RunSetup}}
      - {column: runs.queue_reason, go_type: {import: example.com/bothy/services/server/internal/api, type: RunQueueReason}}
      - {column: agent_commands.commands, go_type: {import: example.com/bothy/services/server/internal/api, type: AgentCommand, slice: true}}
      - {column: runs.usage, go_type: {import: example.com/bothy/services/server/internal/api, type: RunUsage, pointer: true}}
      - {column: notification_settings.quiet_days, go_type: {import: example.com/bothy/services/server/internal/api, type: Weekday, slice: true}}
      - {column: exports.state, go_type: {import: example.com/bothy/services/server/internal/api, type: ExportState}}
      - {column: exports.reason, go_type: {import: example.com/bothy/services/server/internal/api, type: ExportReason}}
