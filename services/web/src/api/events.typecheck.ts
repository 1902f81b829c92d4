// Nothing imports this file. `tsc` fails on it if the generated types stop narrowing an event's payload by its type.
import type { EventType, GatewayFrame, Message, MessagePayload, RunProgressPayload, ServerEvent } from './types';

type Same<A, B> = [A, B] extends [B, A] ? true : false;
type PayloadOf<T extends EventType> = (ServerEvent & { type: T })['payload'];
type TypesWithoutPayload = { [T in EventType]: PayloadOf<T> extends object ? never : T }[EventType];

export const checks: [
  Same<ServerEvent['type'], EventType>,
  Same<TypesWithoutPayload, never>,
  Same<PayloadOf<'message.deleted'>, MessagePayload>,
  Same<PayloadOf<'run.progress'>, RunProgressPayload>,
  Same<(GatewayFrame & { op: 'dispatch' })['d'], ServerEvent>,
] = [true, true, true, true, true];

export function messageOf(event: ServerEvent): Message | undefined {
  switch (event.type) {
    case 'message.created':
      return event.payload.message;
    case 'thread.created':
      // @ts-expect-error The payload of a thread event has no message.
      return event.payload.message as Message;
    default:
      return undefined;
  }
}
