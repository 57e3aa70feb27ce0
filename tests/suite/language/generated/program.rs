//! Random programs over integers. Now and then one uses a name from a block that has ended.

use fastrand::Rng;

pub struct Program {
    /// Each may call those after it.
    pub workflows: Vec<Block>,
}

pub type Block = Vec<Statement>;

pub enum Expr {
    Number(i64),
    Name(String),
    /// Modulo 1000.
    Sum(Box<[Expr; 2]>),
    Quotient(Box<[Expr; 2]>),
    /// The length of its decimal text.
    Digits(Box<Expr>),
}

pub enum Test {
    Less(Expr, Expr),
    IsEven(Expr),
    Not(Box<Test>),
    Both(Box<[Test; 2]>),
}

pub enum Right {
    Value(Expr),
    Probe(Expr),
    Workflow(usize, Expr),
}

pub enum Statement {
    Declare {
        name: String,
        is_variable: bool,
        value: Right,
    },
    Assign(String, Right),
    If(Test, Block, Block),
    /// On the value modulo 3: 0, then 1 or 2.
    Match(Expr, Block, Block),
    Repeat {
        max: u32,
        body: Block,
        until: Test,
        otherwise: Block,
    },
    While {
        test: Test,
        max: u32,
        body: Block,
        otherwise: Block,
    },
    Retry {
        max: u32,
        body: Block,
        otherwise: Option<Block>,
    },
    /// `name` takes a number made of the last digit of each result, in order.
    For {
        name: String,
        item: String,
        list: Vec<Expr>,
        skips: bool,
        body: Block,
    },
    Yield(Right),
    Return(Right),
    Fail,
    Break,
    Continue,
}

#[derive(Clone, Copy, Default)]
struct Place {
    depth: u32,
    is_in_for: bool,
    is_in_cycle: bool,
    /// The names before this one cannot be assigned.
    first_own: usize,
}

struct Generator {
    rng: Rng,
    /// Each with whether it is a `var`.
    visible: Vec<(String, bool)>,
    declared: usize,
    callable: std::ops::Range<usize>,
}

impl Program {
    pub fn generate(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let count = rng.usize(1..4);
        let workflow = |place| {
            let visible = vec![("input".into(), false)];
            let mut generator =
                Generator { rng: rng.fork(), visible, declared: 0, callable: place + 1..count };
            let mut body = vec![generator.declare(true), generator.declare(true)];
            body.extend((0..3).map(|_| generator.statement(Place::default())));
            let all = generator.visible.iter().map(|(name, _)| Expr::Name(name.clone()));
            body.push(Statement::Return(Right::Value(
                all.reduce(|a, b| Expr::Sum(Box::new([a, b]))).unwrap(),
            )));
            body
        };
        Self { workflows: (0..count).map(workflow).collect() }
    }
}

impl Generator {
    fn expr(&mut self, depth: u32) -> Expr {
        match self.rng.u32(if depth > 1 { 0..6 } else { 0..10 }) {
            0 | 1 => Expr::Number(self.rng.i64(0..20)),
            _ if self.declared > 0 && self.rng.u32(0..100) == 0 => {
                Expr::Name(format!("v{}", self.rng.usize(0..self.declared)))
            }
            2..6 => Expr::Name(self.rng.choice(&self.visible).unwrap().0.clone()),
            6 | 7 => Expr::Sum(Box::new([self.expr(depth + 1), self.expr(depth + 1)])),
            8 if self.rng.u32(0..3) == 0 => {
                Expr::Quotient(Box::new([self.expr(depth + 1), self.expr(depth + 1)]))
            }
            _ => Expr::Digits(Box::new(self.expr(depth + 1))),
        }
    }

    fn test(&mut self) -> Test {
        match self.rng.u32(0..8) {
            0 => Test::Not(Box::new(self.test())),
            1 => Test::Both(Box::new([self.test(), self.test()])),
            2..5 => Test::IsEven(self.expr(1)),
            _ => Test::Less(self.expr(1), self.expr(1)),
        }
    }

    fn right(&mut self) -> Right {
        match self.rng.u32(0..8) {
            0 if !self.callable.is_empty() => {
                Right::Workflow(self.rng.usize(self.callable.clone()), self.expr(1))
            }
            0..3 => Right::Probe(self.expr(1)),
            _ => Right::Value(self.expr(0)),
        }
    }

    fn new_name(&mut self, is_variable: bool) -> String {
        let name = format!("v{}", self.declared);
        self.declared += 1;
        self.visible.push((name.clone(), is_variable));
        name
    }

    fn declare(&mut self, is_variable: bool) -> Statement {
        let value = self.right();
        Statement::Declare { name: self.new_name(is_variable), is_variable, value }
    }

    /// A block, and what `last` makes while its names are still seen.
    fn block_and<T>(&mut self, place: Place, last: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let (outer, place) = (self.visible.len(), Place { depth: place.depth + 1, ..place });
        let block = (0..self.rng.u32(1..4)).map(|_| self.statement(place)).collect();
        let last = last(self);
        self.visible.truncate(outer);
        (block, last)
    }

    fn block(&mut self, place: Place) -> Block {
        self.block_and(place, |_| ()).0
    }

    fn jump(&mut self, place: Place) -> Statement {
        match self.rng.u32(0..6) {
            0 | 1 if place.is_in_cycle => Statement::Break,
            2 | 3 if place.is_in_cycle || place.is_in_for => Statement::Continue,
            4 => Statement::Fail,
            _ if place.is_in_for => Statement::Yield(self.right()),
            _ => Statement::Return(self.right()),
        }
    }

    fn statement(&mut self, place: Place) -> Statement {
        let (cycle, max) = (Place { is_in_cycle: true, ..place }, self.rng.u32(1..4));
        let variables: Vec<_> =
            self.visible[place.first_own..].iter().filter(|(_, is_variable)| *is_variable).collect();
        let variable = self.rng.choice(variables).map(|(name, _)| name.clone());
        match (self.rng.u32(if place.depth > 2 { 0..8 } else { 0..16 }), variable) {
            (0..5, Some(name)) => Statement::Assign(name, self.right()),
            (0..7, _) => self.declare(max > 1),
            (7, _) if place.depth > 0 => Statement::If(self.test(), vec![self.jump(place)], Vec::new()),
            (7 | 8, _) => Statement::If(self.test(), self.block(place), self.block(place)),
            (9, _) => Statement::Match(self.expr(1), self.block(place), self.block(place)),
            (10, _) => {
                let (body, until) = self.block_and(cycle, Self::test);
                Statement::Repeat { max, body, until, otherwise: self.block(place) }
            }
            (11, _) => Statement::While {
                test: self.test(),
                max,
                body: self.block(cycle),
                otherwise: self.block(place),
            },
            (12 | 13, _) => {
                let body = self.block(place);
                Statement::Retry { max, body, otherwise: (self.rng.u32(0..4) > 0).then(|| self.block(place)) }
            }
            _ => self.for_loop(place),
        }
    }

    fn for_loop(&mut self, place: Place) -> Statement {
        let list = (0..self.rng.u32(0..5)).map(|_| self.expr(2)).collect();
        let item = self.new_name(false);
        let inner = Place { is_in_for: true, is_in_cycle: false, first_own: self.visible.len(), ..place };
        let (mut body, last) = self.block_and(inner, Self::right);
        body.push(Statement::Yield(last));
        self.visible.pop();
        Statement::For { name: self.new_name(false), item, list, skips: self.rng.bool(), body }
    }
}
