import { useState } from 'preact/hooks';
import { api, call } from '../api/client';
import type { Capability } from '../api/types';
import { agents, spaces } from '../state/directory';
import { Dialog, FormDialog } from '../ui/Dialog';
import { Field, Select, useSteps, type Option, type Values } from '../ui/Form';
import { Pending } from '../ui/load';
import { Picker } from '../ui/Picker';
import { grant } from './Grants';
import { nameAndHandle } from './NewPerson';
import { subjectOf, useSubjects } from './subjects';
import { createToken } from './Tokens';

/** Makes an agent ready to work: the account, its place, who may start it and approve, and its token. */
export function NewAgent() {
  const subjects = useSubjects();
  const step = useSteps();
  const places = spaces.values().map(({ id, name }): Option => [id, name]);
  const [spaceId, setSpaceId] = useState(places[0]?.[0] ?? '');
  if (!subjects.value)
    return (
      <Dialog title="Add an agent">
        <Pending of={subjects} />
      </Dialog>
    );
  const search = subjects.value.search.bind(subjects.value);

  async function create(values: Values) {
    const agent = await step('agent', () => call(api.POST('/agents', { body: nameAndHandle(values) })));
    agents.put(agent);
    const space = spaces.peek(spaceId);
    if (space) {
      const target = { target_kind: 'space', target_id: space.id } as const;
      await step('place', () =>
        grant({ subject_kind: 'agent', subject_id: agent.id, ...target, level: 'write', capabilities: ['upload'] }),
      );
      if (!space.default_operator_agent_id) {
        await call(
          api.PATCH('/spaces/{space_id}', {
            params: { path: { space_id: space.id } },
            body: { default_operator_agent_id: agent.id },
          }),
        );
      }
      const approver = values.text('approve');
      for (const who of new Set([values.text('trigger'), approver].filter(Boolean))) {
        const capabilities: Capability[] = who === approver ? ['approve_actions'] : [];
        await step(who, () => grant({ ...subjectOf(who), ...target, level: 'trigger', capabilities }));
      }
    }
    await createToken(agent, { name: 'First token' });
  }

  return (
    <FormDialog title="Add an agent" submit="Add agent" onSubmit={create}>
      <Field label="Name" name="name" />
      <Field label="Handle" name="handle" hint="People mention it as @handle." verbatim />
      <Select
        label="Works in"
        name="space"
        initial={spaceId}
        options={[...places, ['', 'Nowhere yet']]}
        onChange={setSpaceId}
      />
      {spaceId && (
        <>
          <Picker
            label="Who may start it"
            name="trigger"
            none="Only owners"
            search={search}
            hint="They can start every agent in this space, and make it do whatever it is able to."
          />
          <Picker
            label="Who may approve its actions"
            name="approve"
            none="Only owners"
            search={search}
            hint="They decide when an agent asks for permission, and can start agents too."
          />
        </>
      )}
    </FormDialog>
  );
}
