// Makes one call with Vercel's AI SDK. ai_sdk.py describes it in the variable CASE.
import { createAnthropic } from "@ai-sdk/anthropic";
import { createGoogleGenerativeAI } from "@ai-sdk/google";
import { createOpenAI } from "@ai-sdk/openai";
import * as integrations from "@ai-sdk/otel";
import { OTLPTraceExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { BatchSpanProcessor, NodeTracerProvider } from "@opentelemetry/sdk-trace-node";
import { Output, generateText, jsonSchema, registerTelemetry, stepCountIs, streamText } from "ai";

const { call, api, url, result, ...script } = JSON.parse(process.env.CASE);

const exporter = new OTLPTraceExporter({ url: `${url}/v1/traces` });
const tracing = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
tracing.register();
registerTelemetry(new integrations[process.env.AI_SDK_INTEGRATION]());

const reasoning = call === "reasoning";
const settings = { baseURL: `${url}/v1`, apiKey: script.KEY };
const gpt = reasoning ? "gpt-5.5" : "gpt-4.1";
const models = {
  "openai-chat": createOpenAI(settings).chat(gpt),
  "openai-responses": createOpenAI(settings).responses(gpt),
  anthropic: createAnthropic(settings)(reasoning ? "claude-sonnet-5-5" : "claude-haiku-4-5"),
  gemini: createGoogleGenerativeAI({ ...settings, baseURL: `${url}/v1beta` })("gemini-3.5-flash"),
};
const tool = {
  description: script.TOOL.description,
  inputSchema: jsonSchema(script.TOOL_SCHEMA),
  execute: async () => result,
};
const options = {
  structured: { output: Output.object({ schema: jsonSchema(script.SCHEMA) }) },
  "tool-loop": { tools: { [script.TOOL.name]: tool }, stopWhen: stepCountIs(2) },
  reasoning: { reasoning: "low", temperature: undefined, maxOutputTokens: script.THINKING_CAP },
};
const request = {
  model: models[api],
  instructions: script.SYSTEM,
  prompt: script.QUESTION,
  temperature: 0,
  maxOutputTokens: script.CAP,
  maxRetries: 0,
  ...options[call],
};

await (call === "streamed" ? streamText(request).consumeStream() : generateText(request));
await tracing.shutdown();
