if exists("b:current_syntax")
  finish
endif

syntax keyword wfKeyword let var if else match for in repeat until while retry return yield fail break continue
syntax keyword wfKeyword and or not on_error
syntax keyword wfConstant true false null
syntax match wfKeyword /^\s*\zs\(workflow\|tool\|type\)\ze\s\+\h/
syntax match wfKeyword /\<\(max\|parallel\|within\|wait\)\ze\s\+\d/
syntax match wfType /\<\(str\|int\|float\|bool\|any\|list\|\u\w*\)\>/
syntax match wfFunction /\<\h\w*\ze(/
syntax match wfNumber /\<\d\+\(\.\d\+\)\?\(ms\|[smh]\)\?\>/
syntax match wfComment /#.*/
syntax match wfEscape /\\\({{\|.\)/ contained
syntax region wfInsertion matchgroup=wfEscape start=/{{/ end=/}}/ contained contains=TOP
syntax region wfString start=/"/ end=/"/ oneline contains=wfEscape,wfInsertion
syntax region wfString start=/"""/ end=/"""/ contains=wfEscape,wfInsertion
syntax sync fromstart

highlight default link wfKeyword Keyword
highlight default link wfConstant Constant
highlight default link wfType Type
highlight default link wfFunction Function
highlight default link wfNumber Number
highlight default link wfComment Comment
highlight default link wfEscape Special
highlight default link wfString String

let b:current_syntax = "wf"
