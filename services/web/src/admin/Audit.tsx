import { useState } from 'preact/hooks';
import { api } from '../api/client';
import type { AuditEntry } from '../api/types';
import { Row, Rows, Section } from '../ui/controls';
import { formatMoment } from '../ui/format';
import { Paged } from '../ui/load';
import { useSubjects, type Subjects } from './subjects';

export function Audit() {
  const subjects = useSubjects().value;
  const [action, setAction] = useState('');
  return (
    <Section title="Audit log" about="Who changed what, newest first. It never holds message text or file names.">
      <input
        type="search"
        aria-label="Only this action"
        placeholder="Only one action, such as grant.created"
        onChange={(event) => setAction(event.currentTarget.value.trim())}
      />
      <Paged
        list={(page) => api.GET('/audit', { params: { query: { ...page, action: action || undefined } } })}
        subject={[action]}
      >
        {(entries) => (
          <Rows empty="No entry has this action. Type its whole name, or clear the filter.">
            {entries.map((entry) => (
              <Entry key={entry.id} entry={entry} subjects={subjects} />
            ))}
          </Rows>
        )}
      </Paged>
    </Section>
  );
}

function Entry({ entry, subjects }: { entry: AuditEntry; subjects?: Subjects }) {
  const name = (value: string) => subjects?.name(value) ?? value;
  const actor = entry.actor_id ? [`By ${name(entry.actor_id)}`] : [];
  const details = Object.entries(entry.details)
    .filter(([, value]) => value)
    .map(([key, value]) => `${key.replace(/_id$/, '').replaceAll('_', ' ')}: ${name(value)}`);
  return (
    <Row
      title={
        <>
          <code>{entry.action}</code>{' '}
          <span title={entry.target_id}>{subjects?.name(entry.target_id) ?? entry.target_kind}</span>
        </>
      }
      detail={[...actor, formatMoment(entry.occurred_at), ...details].join(' · ')}
    />
  );
}
