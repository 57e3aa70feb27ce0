//! `wfc fmt`

use super::{formatted, lowered};
use crate::support::{Folder, Output, assert_snapshot};

pub const MESSY: &str = r#"

# About the file.

type Kind="bug"|"idea"  # common
   | "spam"
type Pair={ a:int ,b : list[ str ]? , }
tool github.search_issues(repository:str,query:str,labels:list[str]=[],limit:int=20)->list[{title:str,url:str}]
# About the workflow.
workflow main(topic:str)->str
{ # opens

	var notes=[ ]


	let options={depth:1, # shallow
	# the rest
	"max-age":-1}
	let hits=github.search_issues(repository:"acme/site",query:"{{topic}} is:open",labels:["bug","help wanted"],limit:5)
	let titles=for hit,i in hits on_error skip parallel 2 max 5{yield llm("""
	          Shorten {{hit.title}}

	            to one line.
	""",system:"Be brief")}
	if(len(titles)>0 and options.depth<3 and topic!="a topic that is long enough to push this line past the margin"){
	return titles[ 0 ]
	}
	repeat within 1m max 2{
	let kind:Kind=llm(topic)
	match kind{
	"bug","idea"=>{
	notes+=[kind]
	}
	else=>{}
	}
	}
	until kind=="bug"
	else{fail "no"}   # gave up
	if topic==""{return ""}else{notes+=titles[1:]}
	for   x in [1,2] { llm("x") } # wfc: ignore[loop-depth] stays on its line
	return join([upper(note)for note in notes if note!=""],", ")
	# closes
}
# The end."#;

#[test]
fn there_is_one_style() {
    let tidy = formatted(MESSY);
    assert_snapshot("wf-format", MESSY.trim_start(), &tidy);
    assert_eq!(formatted(&tidy), tidy);
    assert_eq!(lowered(&tidy), lowered(MESSY));
}

#[test]
fn a_file_keeps_its_line_breaks_and_byte_order_mark() {
    let folder = Folder::with(&[("a.WF", "\u{feff}workflow a(){\r\nreturn 1}")]);
    assert_eq!(folder.wfc(&["fmt"]).status, 0);
    assert_eq!(folder.read("a.WF"), "\u{feff}workflow a() {\r\n  return 1\r\n}\r\n");
}

#[test]
fn check_writes_nothing_and_a_file_with_errors_is_left_alone() {
    let (messy, broken) = ("workflow a(){}", "workflow a(){x=1}");
    let folder =
        Folder::with(&[("in/messy.wf", messy), ("in/broken.wf", broken), ("in/other.yaml", "a:  1")]);
    let checked = folder.wfc(&["fmt", "--check", "in/messy.wf"]);
    assert_eq!((checked.status, &*checked.stdout), (1, "Would format in/messy.wf\n"));
    assert_eq!(folder.read("in/messy.wf"), messy);

    let written = folder.wfc(&["fmt", "in"]);
    assert!(written.status == 1 && written.stderr.contains("needs `let` or `var`"), "{written:?}");
    assert_eq!([folder.read("in/messy.wf"), folder.read("in/broken.wf")], ["workflow a() { }\n", broken]);
    assert_eq!(folder.wfc(&["fmt", "--check", "in/messy.wf"]).status, 0);
    assert_eq!(folder.wfc(&["fmt", "in/other.yaml"]).status, 2);
    assert_eq!(folder.wfc(&["fmt", "missing.wf"]).status, 2);
}

#[test]
fn standard_input_goes_to_standard_output() {
    let folder = Folder::with(&[("a.wf", "workflow a(){}")]);
    let input = std::fs::File::open(folder.path().join("a.wf")).unwrap();
    let output = Output::of(folder.command(&["fmt", "-"]).stdin(input));
    assert_eq!((output.status, &*output.stdout, &*output.stderr), (0, "workflow a() { }\n", ""));
}
