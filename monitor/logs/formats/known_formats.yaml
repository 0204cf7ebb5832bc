# Where each logging tool keeps the parts of an exchange. The first format that matches reads the record.
# To add one, describe it above `flat`, and put a sample and its expected lines in tests/data/logs.
#
#   marks     it matches a record that has every path of any one entry
#   only      the record is a model call only if each path, where it is set, has one of these values
#   outer     the record only wraps a call, which has a record of its own, if a path matches its pattern
#   fields    for each field, paths to try in order; a path may lead through JSON held in a string
#   always    fields that have one value in every record
#   settings  paths to single request parameters, by their chat-completions names
#
# A path's first key may also be written in snake_case or in lower case, as a table's column is.
# The fields are those of `source.mapping` (see docs/logs.md), and these:
#
#   traced                              a tracer wrote it: `request` may be only a function's arguments,
#                                       `response` only the reply's text, and parameters may be left out
#   bare_replies                        `response` may be just what the model wrote, and so any JSON
#   own_record                          so may a `response` that is a string
#   reply_optional                      a record with no `response` is still a request worth keeping
#   reply_calls                         the reply's tool calls, where `reply` is its text alone
#   mixed_parameters                    parameters among other things; only the known names are taken
#   fills_in_defaults                   the logger writes OpenAI's defaults where the caller gave none
#   status, dropped_parts, cached_from  show a call that failed, lost attributes or came from a cache
#   operation                           the provider's method, which may show a stream or an embedding
#   api                                 the logger's word for the API that was called
#   output_type                         `json`, if JSON was asked for
#   input_tokens, output_tokens,        the usage, where `response` is not the provider's body
#   reasoning_tokens
#   place                               the cloud's region or project
#   library                             the instrumentation that wrote a span
#   call_name, tags, key_alias          stand in for `route`; a name does not if it is a library's default
#   trace, span, parent, span_name      tell the records of one call from those of another
#
# Six fields say who served the call: `address` (a URL or a host), `vendor` (the cloud whose own log this is),
# `provider` (a gateway's word, which is believed), `sdk` (a tracer's word, which may only name the client
# library), `response_id` and `body` (the provider's response, where `response` holds less than that).

kong:
  marks: [ai.proxy, ai.ai-proxy, ai.payload]
  fields:
    id: request.id
    time: started_at
    route: route.name
    model: ai.proxy.meta.request_model ai.ai-proxy.meta.request_model
    provider: ai.proxy.meta.provider_name ai.ai-proxy.meta.provider_name
    request: ai.proxy.payload.request ai.payload.request
    response: ai.proxy.payload.response ai.ai-proxy.payload.response
    status: response.status
    cache_hit: ai.proxy.cache.cache_status ai.ai-proxy.cache.cache_status

native:
  marks: [request]
  always: {reply_optional: true, own_record: true}
  fields:
    <<: &own
      id: id request_id requestId record_id uuid
      time: time timestamp ts @timestamp created_at datetime date_time date created start_time logged_at
      route: route request.metadata.route metadata.route request.labels.route feature use_case
      end_user: end_user user_id userId
      status: status status_code
      error: error
      cache_hit: cache_hit cached
      address: api_base base_url
      provider: served_by
      sdk: provider vendor
    model: request.model model
    system: system system_prompt
    request: request
    response: response

litellm:
  marks: [call_type messages, call_type model_group, call_type proxy_server_request, model_group messages, startTime model_parameters messages]
  only:
    call_type: completion acompletion text_completion atext_completion responses aresponses anthropic_messages
      generate_content agenerate_content generate_content_stream agenerate_content_stream
  fields:
    id: id request_id
    time: startTime
    route: metadata.requester_metadata.route metadata.spend_logs_metadata.route metadata.route
    tags: request_tags
    key_alias: metadata.user_api_key_alias
    model: model
    alias: model_group
    address: api_base hidden_params.api_base
    provider: custom_llm_provider
    end_user: end_user metadata.user_api_key_end_user_id
    api: call_type
    request: proxy_server_request
    messages: messages
    parameters: model_parameters
    response: response
    streamed: stream
    status: status
    error: error_str
    cache_hit: cache_hit

helicone:
  marks: [request_body, request_created_at]
  fields:
    id: request_id id
    time: request_created_at time timestamp created_at
    route: request_properties.route request_properties.Route request_properties.Helicone-Property-Route
      properties.route prompt_id route
    model: request_model request_body.model model_override model
    served_model: response_model
    address: target_url
    provider: provider
    end_user: request_user_id user_id
    request: request_body
    response: response_body
    status: response_status status
    cache_hit: cache_hit cached
    cached_from: cache_reference_id

bedrock:
  marks: [schemaType modelId, modelId input, modelId errorCode]
  always: {vendor: bedrock}
  fields:
    id: requestId
    time: timestamp
    route: requestMetadata.route
    model: modelId
    place: region
    end_user: requestMetadata.user_id requestMetadata.userId requestMetadata.user
    request: input.inputBodyJson
    response: output.outputBodyJson
    operation: operation
    error: errorCode

vertex-gemini:
  marks: [full_request]
  always: {vendor: vertex}
  fields:
    id: request_id
    time: logging_time
    route: full_request.labels.route
    model: model full_request.model
    place: endpoint
    request: full_request
    response: full_response
    operation: api_method

azure-api-management:
  marks: [properties.backendRequestBody, properties.requestBody, BackendRequestBody, RequestBody]
  fields:
    id: correlationId CorrelationId
    time: time TimeGenerated
    address: properties.backendUrl BackendUrl
    request: properties.backendRequestBody BackendRequestBody properties.requestBody RequestBody
    response: properties.backendResponseBody BackendResponseBody properties.responseBody ResponseBody
    status: properties.responseCode ResponseCode
    cache_hit: properties.cache Cache

mlflow:
  marks: [attributes.mlflow.spanType]
  always: {traced: true}
  only: {attributes.mlflow.spanType: chat_model llm}
  outer: &llama_index_wrappers {name: '\.(a?(stream_)?(structured_)?predict(_and_call)?|a?stream|_prepare_\w+)$'}
  fields:
    <<: &span
      id: spanId spanID context.span_id
      time: startTimeUnixNano startTime timeUnixNano timestamp
      trace: traceId traceID context.trace_id
      span: spanId spanID context.span_id
      parent: parentSpanId parent_id references.0.spanID
      span_name: name operationName eventName
      library: scope.name
      end_user: attributes.user.id attributes.enduser.id attributes.llm.user
        attributes.traceloop.association.properties.user_id
      status: status.code status.status_code status_code attributes.otel.status_code
      error: attributes.error
      dropped_parts: droppedAttributesCount
      address: attributes.server.address attributes.gen_ai.openai.api_base attributes.openai.api_base
        attributes.llm.invocation_parameters.base_url
      sdk: attributes.llm.provider attributes.gen_ai.provider.name attributes.gen_ai.system attributes.llm.system
      response_id: attributes.gen_ai.response.id attributes.output.value.id
      body: attributes.output.value
    route: attributes.route attributes.metadata.route
    model: attributes.mlflow.spanInputs.model attributes.mlflow.llm.model attributes.invocation_params.model
    sdk: attributes.mlflow.llm.provider
    request: attributes.mlflow.spanInputs
    parameters: attributes.invocation_params
    tools: attributes.mlflow.chat.tools
    response: attributes.mlflow.spanOutputs

langfuse-spans:
  marks: [attributes.langfuse.observation.type]
  always: {traced: true, fills_in_defaults: true}
  only: {attributes.langfuse.observation.type: generation}
  fields:
    <<: *span
    route: attributes.langfuse.observation.metadata.route
    call_name: name attributes.langfuse.observation.prompt.name
    model: attributes.langfuse.observation.model.name
    sdk: attributes.langfuse.observation.metadata.ls_provider
    request: attributes.langfuse.observation.input
    parameters: attributes.langfuse.observation.model.parameters
    response: attributes.langfuse.observation.output
    finish: attributes.langfuse.observation.metadata.finish_reason
    status: attributes.langfuse.observation.level status.code
    streamed: attributes.langfuse.observation.completion_start_time
    input_tokens: attributes.langfuse.observation.usage_details.input
      attributes.langfuse.observation.usage_details.input_tokens
      attributes.langfuse.observation.usage_details.prompt_tokens
    output_tokens: attributes.langfuse.observation.usage_details.output
      attributes.langfuse.observation.usage_details.output_tokens
      attributes.langfuse.observation.usage_details.completion_tokens
  settings:
    response_format: attributes.langfuse.observation.metadata.response_format
    max_tokens: attributes.langfuse.observation.metadata.ls_max_tokens
    text: attributes.langfuse.observation.metadata.text
    previous_response_id: attributes.langfuse.observation.metadata.previous_response_id

openinference:
  marks: [attributes.openinference.span.kind, attributes.llm.input_messages]
  always: {traced: true}
  only: {attributes.openinference.span.kind: llm}
  outer: *llama_index_wrappers
  fields:
    <<: *span
    route: attributes.metadata.route attributes.route
    model: attributes.llm.invocation_parameters.model attributes.llm.request.model_name attributes.llm.model_name
    served_model: attributes.llm.model_name
    request: attributes.input.value
    messages: attributes.llm.input_messages attributes.llm.prompts.0.prompt.text
    parameters: attributes.llm.invocation_parameters
    mixed_parameters: attributes.input.value.kwargs
    tools: attributes.llm.tools
    response: attributes.llm.output_messages attributes.output.value
    finish: attributes.llm.finish_reason attributes.output.value.choices.0.finish_reason
      attributes.output.value.stop_reason
    input_tokens: attributes.llm.token_count.prompt
    output_tokens: attributes.llm.token_count.completion
    reasoning_tokens: attributes.llm.token_count.completion_details.reasoning

ai-sdk:
  marks: [attributes.ai.operationId]
  always: {traced: true}
  only:
    attributes.ai.operationId: ai.generatetext.dogenerate ai.streamtext.dostream ai.generateobject.dogenerate
      ai.streamobject.dostream
  fields:
    <<: *span
    route: attributes.ai.telemetry.metadata.route attributes.ai.telemetry.functionId
    end_user: attributes.ai.telemetry.metadata.userId attributes.user.id
    model: attributes.ai.model.id
    served_model: attributes.ai.response.model
    sdk: attributes.ai.model.provider attributes.gen_ai.system
    operation: attributes.ai.operationId
    messages: attributes.ai.prompt.messages
    parameters: attributes.ai.settings attributes.gen_ai.request
    tools: attributes.ai.prompt.tools
    reply: attributes.ai.response.text attributes.ai.response.object
    reply_calls: attributes.ai.response.toolCalls
    finish: attributes.ai.response.finishReason
    input_tokens: attributes.gen_ai.usage.input_tokens
    output_tokens: attributes.gen_ai.usage.output_tokens
    reasoning_tokens: attributes.ai.usage.reasoningTokens attributes.ai.usage.outputTokenDetails.reasoningTokens
  settings: {tool_choice: attributes.ai.prompt.toolChoice}

otel-genai:
  marks: [attributes.gen_ai]
  always: {traced: true}
  only:
    attributes.gen_ai.operation.name: chat text_completion generate_content
    attributes.llm.request.type: chat completion
  fields:
    <<: *span
    route: attributes.route attributes.app.route attributes.traceloop.association.properties.route
    call_name: attributes.traceloop.workflow.name attributes.gen_ai.prompt.name
    model: attributes.gen_ai.request.model attributes.gen_ai.response.model
    served_model: attributes.gen_ai.response.model
    api: attributes.openai.api.type
    system: attributes.gen_ai.system_instructions
    request: attributes.gcp.vertex.agent.llm_request
    messages: attributes.gen_ai.input.messages attributes.gen_ai.prompt
    parameters: attributes.gen_ai.request
    tools: attributes.gen_ai.tool.definitions attributes.llm.request.functions
    output_type: attributes.gen_ai.output.type
    response: attributes.gen_ai.output.messages attributes.gen_ai.completion
      attributes.gcp.vertex.agent.llm_response
    finish: attributes.gen_ai.response.finish_reasons.0 attributes.anthropic.message.stop_reason
    streamed: attributes.gen_ai.request.stream attributes.gen_ai.is_streaming attributes.llm.is_streaming
      attributes.gen_ai.response.time_to_first_chunk attributes.gen_ai.client.operation.time_to_first_chunk
    input_tokens: attributes.gen_ai.usage.input_tokens attributes.gen_ai.usage.prompt_tokens
    output_tokens: attributes.gen_ai.usage.output_tokens attributes.gen_ai.usage.completion_tokens
    reasoning_tokens: attributes.gen_ai.usage.reasoning.output_tokens attributes.gen_ai.usage.reasoning_tokens
  settings:
    structured_output_schema: attributes.model_request_parameters.output_object.json_schema
    reasoning_effort: attributes.gen_ai.response.reasoning_effort
    thinking: attributes.anthropic.thinking

langsmith:
  marks: [run_type inputs]
  always: {traced: true}
  only: {run_type: llm}
  fields:
    id: id
    time: start_time
    trace: trace_id
    span: id
    parent: parent_run_id
    span_name: name
    route: extra.metadata.route
    end_user: extra.metadata.user_id
    model: inputs.model extra.metadata.ls_model_name extra.invocation_params.model
    sdk: extra.metadata.ls_provider
    request: inputs
    parameters: extra.invocation_params
    response: outputs
    status: status
    error: error
    input_tokens: prompt_tokens extra.metadata.usage_metadata.input_tokens
    output_tokens: completion_tokens extra.metadata.usage_metadata.output_tokens
  settings: {structured_output_schema: extra.options.ls_structured_output_format.schema}

braintrust:
  marks: [span_attributes root_span_id]
  always: {traced: true}
  only: {span_attributes.type: llm}
  fields:
    id: id
    time: created
    trace: root_span_id
    span: span_id
    parent: span_parents.0
    span_name: span_attributes.name
    route: metadata.route metadata.metadata.route
    end_user: metadata.user_id metadata.user
    model: metadata.model metadata.invocation_params.model
    sdk: metadata.provider metadata.metadata.ls_provider
    response_id: metadata.id
    request: input
    parameters: metadata.invocation_params
    mixed_parameters: metadata
    response: output
    error: error
    streamed: metadata.stream
    input_tokens: metrics.prompt_tokens
    output_tokens: metrics.completion_tokens
    reasoning_tokens: metrics.completion_reasoning_tokens

langfuse:
  marks: [type traceId input, type trace_id project_id, type traceId startTime, type providedModelName,
    type modelParameters, type startTime input]
  always: {traced: true, fills_in_defaults: true}
  only: {type: generation}
  outer: {name: '\bai\.(generate|stream)(Text|Object)$'}
  fields:
    id: id
    time: startTime
    trace: traceId
    span: id
    parent: parentObservationId
    span_name: name
    route: metadata.route metadata.attributes.ai.telemetry.functionId
    call_name: name promptName traceName
    model: providedModelName model
    api: metadata.attributes.openai.api.type
    sdk: metadata.ls_provider metadata.provider modelParameters.system metadata.attributes.gen_ai.provider.name
      metadata.attributes.gen_ai.system
    address: metadata.api_base
    end_user: userId
    system: metadata.attributes.gen_ai.system_instructions
    request: input
    parameters: modelParameters
    tools: metadata.tools metadata.attributes.ai.prompt.tools metadata.attributes.gen_ai.tool.definitions
    output_type: metadata.attributes.gen_ai.output.type
    response: output
    finish: metadata.finish_reason modelParameters.finishReason
    status: level
    streamed: completionStartTime
    input_tokens: usageDetails.input usage.input
    output_tokens: usageDetails.output usage.output
  settings:
    response_format: metadata.response_format
    max_tokens: metadata.ls_max_tokens
    text: metadata.text
    previous_response_id: metadata.previous_response_id
    tool_choice: metadata.attributes.ai.prompt.toolChoice
    structured_output_schema: metadata.attributes.model_request_parameters.output_object.json_schema

flat:
  marks: [messages, prompt, user_prompt, user_message, user_input, prompt_text, input_text, question,
    input output, input response, input completion, query response, query answer, user assistant, instruction output]
  always: {bare_replies: true, reply_optional: true}
  fields:
    <<: *own
    model: model model_name model_id engine
    served_model: response_model served_model
    system: system system_prompt system_message instructions
    messages: messages
    prompt: prompt user_prompt user_message user_input prompt_text input_text question instruction input query user
    parameters: parameters params
    tools: tools
    response: response completion output reply answer assistant assistant_message assistant_response
      response_text output_text model_response model_output
    finish: finish_reason stop_reason
    streamed: streamed
  settings: {temperature, top_p, max_tokens, max_completion_tokens, seed, stop, response_format, tool_choice,
    frequency_penalty, presence_penalty, reasoning_effort}
