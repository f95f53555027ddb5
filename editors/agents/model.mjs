// A model on loopback that follows a script, in the four protocols that the agents speak.
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readAll } from "node:stream/consumers";

function anthropic(step, id, tokens) {
  const block = step.tool ? { type: "tool_use", id: `toolu_${id}`, name: step.tool, input: {} } : { type: "text", text: "" };
  const delta = step.tool
    ? { type: "input_json_delta", partial_json: JSON.stringify(step.input) }
    : { type: "text_delta", text: step.text };
  const usage = { input_tokens: tokens, output_tokens: 1 };
  return [
    { type: "message_start", message: { id: `msg_${id}`, type: "message", role: "assistant", model: "scripted", content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: step.tool ? "tool_use" : "end_turn" }, usage: { output_tokens: 1 } },
    { type: "message_stop" },
  ];
}

function responses(step, id, tokens) {
  const call = { id: `item_${id}`, call_id: `call_${id}`, name: step.tool, namespace: step.namespace };
  let item = { type: "function_call", ...call, arguments: JSON.stringify(step.input) };
  if (typeof step.input === "string") item = { type: "custom_tool_call", ...call, input: step.input };
  if (!step.tool) item = { type: "message", id: call.id, role: "assistant", content: [{ type: "output_text", text: step.text }] };
  const usage = { input_tokens: tokens, output_tokens: 1, total_tokens: tokens + 1 };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", output_index: 0, item },
    { type: "response.completed", response: { id, status: "completed", output: [item], usage } },
  ];
}

function chat(step, id, tokens, isStreamed) {
  const call = { index: 0, id: `call_${id}`, type: "function", function: { name: step.tool, arguments: JSON.stringify(step.input) } };
  const message = step.tool ? { role: "assistant", content: null, tool_calls: [call] } : { role: "assistant", content: step.text };
  const choice = { index: 0, [isStreamed ? "delta" : "message"]: message, finish_reason: step.tool ? "tool_calls" : "stop" };
  const usage = { prompt_tokens: tokens, completion_tokens: 1, total_tokens: tokens + 1 };
  return [{ id, object: isStreamed ? "chat.completion.chunk" : "chat.completion", created: 1, model: "scripted", choices: [choice], usage }];
}

function gemini(step, id, tokens) {
  const part = step.tool ? { functionCall: { name: step.tool, args: step.input } } : { text: step.text };
  const usageMetadata = { promptTokenCount: tokens, candidatesTokenCount: 1, totalTokenCount: tokens + 1 };
  return [{ responseId: id, candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }], usageMetadata }];
}

const PROTOCOLS = { "/messages": anthropic, "/responses": responses, "/chat/completions": chat, enerateContent: gemini };

/** No agent tries again after a 400. */
const NO_CREDIT = { type: "error", error: { type: "invalid_request_error", code: "insufficient_quota", message: "Your credit balance is too low" } };

/**
 * A step is `{ tool, input }` or `{ text }`, and may claim to have used `tokens`. `{ refuses: true }` is a lack of credit from
 * then on, and `{ instead }` is called in place of an answer. `turns` has each request that took a step.
 */
export async function startModel(steps) {
  const turns = [];
  let requests = 0;
  const server = createServer(async (request, response) => {
    const raw = await readAll(request);
    const protocol = Object.keys(PROTOCOLS).find((part) => request.url.includes(part));
    if (/count_?tokens/i.test(request.url)) return response.end('{"input_tokens": 10, "totalTokens": 10}');
    if (!protocol) return response.writeHead(404).end("{}");

    const body = JSON.parse(raw);
    // Requests for a title or a summary offer no tools.
    const isTurn = body.tools?.length > 0 || raw.includes('"additional_tools"');
    const step = (isTurn && steps[turns.length]) || { text: "Finished." };
    if (isTurn) turns.push(JSON.stringify(body));
    if (step.instead) return step.instead();
    if (steps.slice(0, turns.length).some((taken) => taken.refuses)) {
      return response.writeHead(400, { "content-type": "application/json" }).end(JSON.stringify(NO_CREDIT));
    }
    const isStreamed = body.stream || request.url.includes("stream");
    const events = PROTOCOLS[protocol](step, String(++requests), step.tokens ?? 10, isStreamed);
    response.setHeader("content-type", isStreamed ? "text/event-stream" : "application/json");
    if (!isStreamed) return response.end(JSON.stringify(events[0]));
    const frames = events.map((event) => `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    response.end(frames.join("") + (PROTOCOLS[protocol] === chat ? "data: [DONE]\n\n" : ""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, turns, close };
}
