import { CircleAlert, KeyRound, Webhook } from 'lucide-preact';
import { api, call } from '../api/client';
import type { Hook } from '../api/types';
import { messagePath } from '../router';
import { myId, nameOf } from '../state/directory';
import { Row, Rows } from '../ui/controls';
import { confirmThen, Dialog, openDialog } from '../ui/Dialog';
import { formatBytes, formatWhen } from '../ui/format';
import { Pending } from '../ui/load';
import { MenuItem } from '../ui/Menu';
import { AutomationRow } from './AutomationRow';
import { rotate, showAddress } from './HookAddress';
import { EditHook } from './HookForms';
import { hooks, maySponsor } from './kinds';
import { RunLink } from './RunLink';
import { useLive } from '../ui/useLive';
import { describeDelivery, hookRefusals } from './wording';

const shownDeliveries = 50;

function askForNewAddress(hook: Hook): void {
  const takeOver =
    hook.sponsor_id === myId.value ? '' : ` You become its sponsor in place of ${nameOf(hook.sponsor_id)}.`;
  confirmThen(
    `Give ${hook.name} a new address?`,
    `The old one stops working at once, so each sender needs the new one.${takeOver}`,
    'Make a new address',
    async () => showAddress(await rotate(hook.id)),
  );
}

export function HookRow({ of: hook }: { of: Hook }) {
  const refusal = hook.last_refusal;
  return (
    <AutomationRow
      kind={hooks}
      of={hook}
      icon={Webhook}
      editor={<EditHook hook={hook} />}
      button={
        <button class="button small" onClick={() => openDialog(<Deliveries hook={hook} />)}>
          Deliveries
        </button>
      }
      items={
        maySponsor(hook.channel_id) && (
          <MenuItem icon={KeyRound} onClick={() => askForNewAddress(hook)}>
            New address
          </MenuItem>
        )
      }
    >
      {refusal && (
        <p class="note warn">
          <CircleAlert /> Last refused request, {formatWhen(refusal.at)}: {hookRefusals[refusal.reason]}
        </p>
      )}
    </AutomationRow>
  );
}

function Deliveries({ hook }: { hook: Hook }) {
  const params = { path: { hook_id: hook.id }, query: { limit: shownDeliveries } };
  const loading = useLive(async () => (await call(api.GET('/hooks/{hook_id}/deliveries', { params }))).items);
  return (
    <Dialog title={`Last deliveries to ${hook.name}`} look="wide">
      {loading.value ? (
        <div class="automations">
          <Rows empty="Nothing has arrived lately. What a sender posts shows here within seconds.">
            {loading.value.map(({ id, received_at, event, size_bytes, message_id, run_id, ...result }) => (
              <Row
                key={id}
                title={
                  <>
                    {formatWhen(received_at)}{' '}
                    <span class="muted">{[event, formatBytes(size_bytes)].filter(Boolean).join(' · ')}</span>
                  </>
                }
                detail={describeDelivery(result)}
              >
                {run_id && <RunLink runId={run_id} />}
                <a class="button small" href={messagePath(message_id)}>
                  Show message
                </a>
              </Row>
            ))}
          </Rows>
        </div>
      ) : (
        <Pending of={loading} />
      )}
    </Dialog>
  );
}
