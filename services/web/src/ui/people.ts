import type { PrincipalRef } from '../api/types';
import { displayName, people } from '../state/directory';
import type { Option } from './Form';

/** As many as fit under a field without scrolling. */
export const maxMatches = 8;

/** Two people may share a name, and never a handle. */
export const personOption = (who: PrincipalRef): Option => [who.id, `${displayName(who)} (@${who.handle})`];

/** The best matches for a text among the people who are not disabled. */
export const searchActivePeople = async (text: string, limit = maxMatches) =>
  (await people.search(text, limit)).filter(({ disabled }) => !disabled);
