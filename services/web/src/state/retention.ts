import type { Channel, Space } from '../api/types';

/** For how many days a channel keeps its messages, or 0 if it does for good. */
export const daysKept = (channel: Channel | undefined, spaces: Space[]) =>
  channel?.retention_days ?? spaces.find(({ id }) => id === channel?.space_id)?.retention_days ?? 0;
