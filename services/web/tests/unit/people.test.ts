import { computed } from '@preact/signals';
import { expect, test } from 'vitest';
import { createPeople } from '../../src/state/people';
import { backOffMs, fakeServer, pass } from './support';

const lookUp = 'GET /users';

function openPage() {
  const server = fakeServer();
  return { server, people: createPeople(server) };
}

test('the people that one render asks for are fetched together, a hundred at a time and once', async () => {
  const { server, people } = openPage();
  const ids = Array.from({ length: 150 }, (_, i) => `p${i}`);
  const known = computed(() => [...ids, ...ids].filter((id) => people.find(id)).length);
  expect(known.value).toBe(0);

  for (const batch of [ids.slice(0, 100), ids.slice(100)]) {
    const call = await server.take(lookUp);
    expect(call.query.ids).toBe(batch.join());
    await call.answer({ items: batch.map((id) => ({ id, version: 1 })) });
  }
  expect([known.value, await server.waiting()]).toEqual([300, []]);
});

test('someone whom the server leaves out is asked for again only when there is a reason', async () => {
  const { server, people } = openPage();
  people.find('sam');
  await (await server.take(lookUp)).answer({ items: [] });
  people.askAgain(['robin']);
  people.find('sam');
  expect(await server.waiting()).toEqual([]);

  people.askAgain(['sam']);
  people.find('sam');
  expect(await server.waiting()).toEqual([lookUp]);
});

test('a lookup is repeated after a lost connection', async () => {
  const { server, people } = openPage();
  people.find('sam');
  await (await server.take(lookUp)).drop();
  await pass(backOffMs);
  await (await server.take(lookUp)).answer({ items: [{ id: 'sam', version: 1 }] });
  expect(people.find('sam')).toBeDefined();
});
