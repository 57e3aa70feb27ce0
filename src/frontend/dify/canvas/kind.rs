//! The types of node.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Start,
    /// A trigger or data source: a root whose payload is its outputs.
    Trigger,
    End,
    Answer,
    Llm,
    Classifier,
    Extractor,
    Agent,
    Tool,
    Http,
    Code,
    Template,
    IfElse,
    Retrieval,
    Indexing,
    DocumentExtractor,
    ListOperator,
    Aggregator,
    Assigner,
    Iteration,
    Loop,
    /// Where the body of an iteration or loop starts.
    Marker,
    LoopEnd,
    HumanInput,
    Unknown,
}

/// Each `data.type`, with the keys that are particular to it.
const TYPES: &[(&str, Kind, &str)] = &[
    ("start", Kind::Start, "variables"),
    ("trigger-schedule", Kind::Trigger, ""),
    ("trigger-webhook", Kind::Trigger, ""),
    ("trigger-plugin", Kind::Trigger, ""),
    ("datasource", Kind::Trigger, ""),
    ("end", Kind::End, "outputs"),
    ("answer", Kind::Answer, "answer"),
    (
        "llm",
        Kind::Llm,
        "model prompt_template prompt_config context memory vision structured_output structured_output_enabled",
    ),
    ("question-classifier", Kind::Classifier, "model query_variable_selector classes instruction vision"),
    ("parameter-extractor", Kind::Extractor, "model query parameters instruction reasoning_mode vision"),
    ("agent", Kind::Agent, "agent_strategy_provider_name agent_strategy_name agent_parameters"),
    (
        "tool",
        Kind::Tool,
        "provider_id provider_type provider_name tool_name tool_label tool_parameters tool_configurations",
    ),
    ("http-request", Kind::Http, "method url params headers body authorization timeout"),
    ("code", Kind::Code, "code_language code variables outputs"),
    ("template-transform", Kind::Template, "template variables"),
    ("if-else", Kind::IfElse, "cases"),
    ("knowledge-retrieval", Kind::Retrieval, "query_variable_selector dataset_ids retrieval_mode"),
    ("knowledge-index", Kind::Indexing, "index_chunk_variable_selector"),
    ("document-extractor", Kind::DocumentExtractor, "variable_selector"),
    ("list-operator", Kind::ListOperator, "variable filter_by extract_by order_by limit"),
    ("variable-aggregator", Kind::Aggregator, "variables output_type advanced_settings"),
    ("variable-assigner", Kind::Aggregator, "variables output_type advanced_settings"),
    ("assigner", Kind::Assigner, "version items"),
    (
        "iteration",
        Kind::Iteration,
        "iterator_selector output_selector start_node_id is_parallel parallel_nums error_handle_mode flatten_output",
    ),
    ("loop", Kind::Loop, "loop_count loop_variables break_conditions logical_operator start_node_id"),
    ("iteration-start", Kind::Marker, ""),
    ("loop-start", Kind::Marker, ""),
    ("loop-end", Kind::LoopEnd, ""),
    ("human-input", Kind::HumanInput, "form_content inputs user_actions"),
];

impl Kind {
    pub fn named(name: &str) -> Self {
        TYPES.iter().find(|(own, ..)| *own == name).map_or(Self::Unknown, |&(_, kind, _)| kind)
    }

    pub fn names() -> impl Iterator<Item = &'static str> + Clone {
        TYPES.iter().map(|&(name, ..)| name)
    }

    /// The keys of its `data`.
    pub fn keys(self) -> impl Iterator<Item = &'static str> {
        let own = TYPES.iter().find(|(_, kind, _)| *kind == self).map_or("", |(.., keys)| keys);
        let recovery = if self.can_retry() { "error_strategy default_value retry_config" } else { "" };
        ["type title desc", own, recovery].into_iter().flat_map(str::split_whitespace)
    }

    pub fn is_root(self) -> bool {
        matches!(self, Self::Start | Self::Trigger)
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::Iteration | Self::Loop)
    }

    /// Whether it adds to the run's result.
    pub fn responds(self) -> bool {
        matches!(self, Self::End | Self::Answer)
    }

    pub fn can_retry(self) -> bool {
        matches!(self, Self::Llm | Self::Code | Self::Http | Self::Tool)
    }
}
