import { api, call } from '../api/client';
import { Row, Rows, Section } from '../ui/controls';
import { Pending, useLoad } from '../ui/load';
import { describePeriod } from './periods';

const keys = [
  ['direct_days', 'Direct conversations'],
  ['run_days', 'Runs that have ended'],
  ['audit_days', 'The audit log'],
] as const;

/** Shows an owner the periods that only the configuration sets. */
export function ServerRetention() {
  const loading = useLoad(() => call(api.GET('/retention')), []);
  const periods = loading.value;
  return (
    <Section
      title="Retention"
      about="Whoever runs this server sets these in its configuration. Spaces and channels have periods of their own, under Spaces."
    >
      {periods ? (
        <Rows empty="">
          {keys.map(([key, title]) => (
            <Row
              key={key}
              title={title}
              detail={
                <>
                  Kept {describePeriod(periods[key])} · <code>retention.{key}</code>
                </>
              }
            />
          ))}
        </Rows>
      ) : (
        <Pending of={loading} />
      )}
    </Section>
  );
}
