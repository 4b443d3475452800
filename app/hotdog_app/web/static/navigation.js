// The page's addresses. Each holds the id of what it shows, so a reload goes on with it.
//
//   #                the first page
//   #GAME            a game, live or replayed
//   #record/ID/N     the page of a record's list that has game N

import { call } from "./api.js";
import { clearTrouble, showTrouble } from "./trouble.js";

let going = false;

export const listAddress = (recordId, number) => `#record/${recordId}/${number}`;

export function readAddress() {
  const list = location.hash.match(/^#record\/([\w-]+)\/(\d{1,8})$/);
  if (list) return { recordId: list[1], number: list[2] };
  return { gameId: location.hash.match(/^#([\w-]+)$/)?.[1] };
}

// Go to the address that `find` gets from the server. A second press meanwhile does nothing.
export async function goTo(find) {
  if (going) return;
  going = true;
  clearTrouble();
  try {
    location.hash = await find();
  } catch (trouble) {
    showTrouble(trouble);
  } finally {
    going = false;
  }
}

// With `orElse`, which is "next" or "previous", a damaged game is passed over.
export async function replayAddress(recordId, number, orElse = "") {
  const game = await call(`records/${recordId}/replays?game=${number}&or=${orElse}`, {});
  return game.id;
}
