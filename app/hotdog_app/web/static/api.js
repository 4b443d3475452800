// Calls to the server. A failure throws a Trouble, whose code the page can put into words.

export class Trouble extends Error {
  constructor(code, detail = "") {
    super(detail);
    this.code = code;
  }
}

export async function call(path, body) {
  const sent = body instanceof Blob ? body : JSON.stringify(body);
  let response, answer;
  try {
    response = await fetch(`api/${path}`, body === undefined ? {} : { method: "POST", body: sent });
    answer = await response.json();
  } catch {
    throw new Trouble(response ? "bad_request" : "offline");
  }
  if (!response.ok) throw new Trouble(answer.code, answer.error);
  return answer;
}
