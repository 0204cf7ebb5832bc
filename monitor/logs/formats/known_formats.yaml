# Where each logging tool keeps the parts of an exchange. The first format that matches reads the record.
# To add one, describe it above `flat`, and put a sample and its expected lines in tests/data/logs.
#
#   marks     it matches a record that has every path of any one entry
#   only      the record is a model call only if each path, where it is set, has one of these values
#   fields    for each field, paths to try in order; a path may lead through JSON held in a string
#   always    fields that have one value in every record
#   settings  single request parameters, by their chat-completions names
#
# The fields are those of `source.mapping` (see docs/log-formats.md), and these:
#
#   bare_replies                        `response` may be just what the model wrote, and so any JSON
#   reply_optional                      a record with no `response` is still a request worth keeping
#   status, dropped_parts, cached_from  show a call that failed, lost attributes or came from a cache
#   operation                           the provider's method, which may show a stream or an embedding
#   output_type                         `json`, if JSON was asked for
#   input_tokens, output_tokens         the usage, where `response` is not the provider's body
#   tags, key_alias                     stand in for `route`
#
# Six fields say who served the call: `address` (a URL or a host), `vendor` (the cloud whose own log this is),
# `provider` (a gateway's word, which is believed), `sdk` (a tracer's word, which may only name the client
# library), `response_id` and `body` (the provider's response, where `response` holds less than that).

native:
  marks: [request]
  always: {reply_optional: true}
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
  marks: [call_type messages, call_type model_group, model_group messages, startTime model_parameters messages]
  only:
    call_type: completion acompletion text_completion atext_completion responses aresponses anthropic_messages
      generate_content agenerate_content generate_content_stream agenerate_content_stream
  fields:
    id: id request_id
    time: startTime start_time
    route: metadata.requester_metadata.route metadata.spend_logs_metadata.route metadata.route
    tags: request_tags
    key_alias: metadata.user_api_key_alias
    model: model
    alias: model_group
    address: api_base hidden_params.api_base
    provider: custom_llm_provider
    end_user: end_user metadata.user_api_key_end_user_id
    messages: messages proxy_server_request.messages
    parameters: model_parameters proxy_server_request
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
    request: full_request
    response: full_response
    operation: api_method

openinference:
  marks: [attributes.openinference.span.kind, attributes.llm.input_messages]
  always: {bare_replies: true}
  only: {attributes.openinference.span.kind: llm}
  fields:
    <<: &span
      id: spanId span_id context.span_id
      time: startTimeUnixNano start_time_unix_nano start_time startTime timeUnixNano timestamp
      end_user: attributes.user.id attributes.enduser.id attributes.llm.user
        attributes.traceloop.association.properties.user_id
      status: status.code status.status_code status_code
      error: attributes.error.type
      dropped_parts: droppedAttributesCount dropped_attributes_count
      address: attributes.server.address attributes.gen_ai.openai.api_base attributes.openai.api_base
      sdk: attributes.llm.provider attributes.gen_ai.provider.name attributes.gen_ai.system attributes.llm.system
      response_id: attributes.gen_ai.response.id attributes.output.value.id
      body: attributes.output.value
    route: attributes.metadata.route attributes.route
    model: attributes.llm.invocation_parameters.model attributes.llm.model_name
    served_model: attributes.llm.model_name
    messages: attributes.llm.input_messages attributes.llm.prompts.0.prompt.text attributes.input.value
    parameters: attributes.llm.invocation_parameters
    tools: attributes.llm.tools
    response: attributes.llm.output_messages attributes.output.value
    finish: attributes.llm.finish_reason attributes.output.value.choices.0.finish_reason
      attributes.output.value.stop_reason
    input_tokens: attributes.llm.token_count.prompt
    output_tokens: attributes.llm.token_count.completion

otel-genai:
  marks: [attributes.gen_ai]
  always: {bare_replies: true}
  only:
    attributes.gen_ai.operation.name: chat text_completion generate_content
    attributes.llm.request.type: chat completion
  fields:
    <<: *span
    route: attributes.route attributes.app.route attributes.traceloop.association.properties.route
      attributes.traceloop.workflow.name attributes.gen_ai.prompt.name
    model: attributes.gen_ai.request.model attributes.gen_ai.response.model
    served_model: attributes.gen_ai.response.model
    system: attributes.gen_ai.system_instructions
    messages: attributes.gen_ai.input.messages attributes.gen_ai.prompt
    parameters: attributes.gen_ai.request
    tools: attributes.gen_ai.tool.definitions attributes.llm.request.functions
    output_type: attributes.gen_ai.output.type
    response: attributes.gen_ai.output.messages attributes.gen_ai.completion
    finish: attributes.gen_ai.response.finish_reasons.0
    streamed: attributes.gen_ai.request.stream attributes.llm.is_streaming
    input_tokens: attributes.gen_ai.usage.input_tokens attributes.gen_ai.usage.prompt_tokens
    output_tokens: attributes.gen_ai.usage.output_tokens attributes.gen_ai.usage.completion_tokens

langfuse:
  marks: [type trace_id input, type traceId input, type trace_id project_id, type traceId startTime,
    type provided_model_name, type modelParameters, type startTime input]
  always: {bare_replies: true}
  only: {type: generation}
  fields:
    id: id
    time: start_time startTime
    route: metadata.route name prompt_name promptName trace_name traceName
    model: provided_model_name providedModelName model
    sdk: metadata.ls_provider metadata.provider
    address: metadata.api_base
    end_user: user_id userId
    messages: input
    parameters: model_parameters modelParameters
    response: output
    status: level
    input_tokens: usage_details.input usageDetails.input usage.input
    output_tokens: usage_details.output usageDetails.output usage.output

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
  settings: [temperature, top_p, max_tokens, max_completion_tokens, seed, stop, response_format, tool_choice,
    frequency_penalty, presence_penalty, reasoning_effort]
