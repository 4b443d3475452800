// Calls to the server. A failure throws a Trouble, whose code the page can put into words.

const TIMEOUT_MS = 120_000; // a server that hangs is taken for one that is gone

export class Trouble extends Error {
  constructor(code, detail = "") {
    super(detail);
    this.code = code;
  }
}

// Without a body this is a GET. A body is a file, or an object to send as JSON.
// A `patient` call has no limit: the server is waiting for a model, and says so if that fails.
export async function call(path, body, patient = false) {
  const request = patient ? {} : { signal: AbortSignal.timeout(TIMEOUT_MS) };
  if (body !== undefined) {
    request.method = "POST";
    request.body = body instanceof Blob ? body : JSON.stringify(body);
  }
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Trouble("offline");
  });
  const answer = await response.json().catch(() => {
    throw new Trouble("server_error");
  });
  if (!response.ok) throw new Trouble(answer.code, answer.error);
  return answer;
}
