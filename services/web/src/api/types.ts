export type * from './schema.gen';
// The contract's File and Event would shadow the browser's.
export type { Event as ServerEvent, File as StoredFile } from './schema.gen';
