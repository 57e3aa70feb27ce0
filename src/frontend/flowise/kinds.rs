//! The kinds of node of Flowise 3.1.3, with the inputs that each reads.

pub struct Kind {
    pub name: &'static str,
    /// What the canvas calls it.
    pub label: &'static str,
    /// The inputs without which it fails.
    pub required: &'static [&'static str],
    /// The others, with a space between two.
    optional: &'static str,
}

impl Kind {
    pub fn inputs(&self) -> impl Iterator<Item = &'static str> + Clone {
        self.required.iter().copied().chain(self.optional.split_ascii_whitespace())
    }
}

pub fn find(name: &str) -> Option<&'static Kind> {
    KINDS.iter().find(|kind| kind.name == name)
}

const fn kind(
    name: &'static str,
    label: &'static str,
    required: &'static [&'static str],
    optional: &'static str,
) -> Kind {
    Kind { name, label, required, optional }
}

pub const KINDS: &[Kind] = &[
    kind(
        "startAgentflow",
        "Start",
        &["startInputType"],
        "startState startPersistState startEphemeralMemory formTitle formDescription formInputTypes \
         webhookMethod webhookContentType webhookURL webhookInputMode webhookDefaultInput webhookEnableAuth \
         webhookSecret webhookSignatureHeader webhookSignatureType webhookResponseMode callbackUrl callbackSecret \
         webhookEnableValidation webhookQueryParams webhookBodyParams webhookHeaderParams scheduleType \
         scheduleCronExpression scheduleFrequency scheduleOnMinute scheduleOnTime scheduleOnDayOfWeek \
         scheduleOnDayOfMonth scheduleEndDate scheduleTimezone scheduleInputMode scheduleDefaultInput \
         scheduleFormInputTypes scheduleFormDefaults",
    ),
    kind(
        "llmAgentflow",
        "LLM",
        &["llmModel"],
        "llmMessages llmEnableMemory llmMemoryType llmUserMessage llmReturnResponseAs llmStructuredOutput \
         llmUpdateState llmMemoryWindowSize llmMemoryMaxTokenLimit llmModelConfig",
    ),
    kind(
        "agentAgentflow",
        "Agent",
        &["agentModel"],
        "agentMessages agentTools agentKnowledgeDocumentStores agentKnowledgeVSEmbeddings agentEnableMemory \
         agentMemoryType agentUserMessage agentReturnResponseAs agentStructuredOutput agentUpdateState \
         agentMemoryWindowSize agentMemoryMaxTokenLimit agentToolsBuiltInOpenAI agentToolsBuiltInGemini \
         agentToolsBuiltInAnthropic agentModelConfig",
    ),
    kind("conditionAgentflow", "Condition", &["conditions"], ""),
    kind(
        "conditionAgentAgentflow",
        "Condition Agent",
        &["conditionAgentModel", "conditionAgentScenarios"],
        "conditionAgentInstructions conditionAgentInput conditionAgentEnableMemory conditionAgentMemoryType \
         conditionAgentMemoryWindowSize conditionAgentMemoryMaxTokenLimit conditionAgentOverrideSystemPrompt \
         conditionAgentSystemPrompt conditionAgentModelConfig",
    ),
    kind(
        "humanInputAgentflow",
        "Human Input",
        &[],
        "humanInputDescriptionType humanInputDescription humanInputModel humanInputModelPrompt \
         humanInputEnableFeedback humanInputModelConfig",
    ),
    kind("loopAgentflow", "Loop", &["loopBackToNode"], "maxLoopCount fallbackMessage loopUpdateState"),
    kind("iterationAgentflow", "Iteration", &["iterationInput"], ""),
    kind(
        "toolAgentflow",
        "Tool",
        &[],
        "toolAgentflowSelectedTool toolInputArgs toolUpdateState toolAgentflowSelectedToolConfig selectedTool \
         selectedToolConfig",
    ),
    kind(
        "customFunctionAgentflow",
        "Custom Function",
        &[],
        "customFunctionJavascriptFunction customFunctionInputVariables customFunctionUpdateState",
    ),
    kind("httpAgentflow", "HTTP", &["url"], "method headers queryParams bodyType body responseType"),
    kind(
        "retrieverAgentflow",
        "Retriever",
        &[],
        "retrieverKnowledgeDocumentStores retrieverQuery outputFormat retrieverUpdateState",
    ),
    kind(
        "executeFlowAgentflow",
        "Execute Flow",
        &[],
        "executeFlowSelectedFlow executeFlowInput executeFlowOverrideConfig executeFlowBaseURL \
         executeFlowReturnResponseAs executeFlowUpdateState",
    ),
    kind("directReplyAgentflow", "Direct Reply", &[], "directReplyMessage"),
    kind("stickyNoteAgentflow", "Sticky Note", &[], "note"),
    kind("seqStart", "Start", &[], "model agentMemory state inputModeration"),
    kind("seqEnd", "End", &[], "sequentialNode"),
    kind("seqState", "State", &[], "stateMemory stateMemoryUI stateMemoryCode"),
    kind("seqLoop", "Loop", &["loopToName"], "sequentialNode"),
    kind(
        "seqAgent",
        "Agent",
        &["agentName"],
        "sequentialNode systemMessagePrompt humanMessagePrompt promptValues model tools maxIterations messageHistory \
         conversationHistorySelection interrupt approvalPrompt approveButtonText rejectButtonText updateStateMemory \
         updateStateMemoryUI updateStateMemoryCode",
    ),
    kind(
        "seqLLMNode",
        "LLM Node",
        &["llmNodeName"],
        "sequentialNode systemMessagePrompt humanMessagePrompt promptValues model tools llmStructuredOutput \
         messageHistory conversationHistorySelection updateStateMemory updateStateMemoryUI updateStateMemoryCode",
    ),
    kind(
        "seqToolNode",
        "Tool Node",
        &["toolNodeName"],
        "llmNode tools interrupt approvalPrompt approveButtonText rejectButtonText updateStateMemory \
         updateStateMemoryUI updateStateMemoryCode",
    ),
    kind(
        "seqCondition",
        "Condition",
        &[],
        "sequentialNode conditionName condition conditionUI conditionFunction",
    ),
    kind(
        "seqConditionAgent",
        "Condition Agent",
        &[],
        "sequentialNode conditionAgentName systemMessagePrompt humanMessagePrompt promptValues model \
         conditionAgentStructuredOutput conversationHistorySelection condition conditionUI conditionFunction",
    ),
    kind(
        "seqCustomFunction",
        "Custom JS Function",
        &["functionName"],
        "sequentialNode javascriptFunction functionInputVariables returnValueAs",
    ),
    kind(
        "seqExecuteFlow",
        "Execute Flow",
        &["seqExecuteFlowName"],
        "sequentialNode selectedFlow seqExecuteFlowInput overrideConfig baseURL startNewSession returnValueAs",
    ),
];
