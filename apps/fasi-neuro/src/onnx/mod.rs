//! A model as an ONNX graph, with its preprocessing.

mod proto;

use crate::Model;
use crate::data::{Encoding, LARGEST_INPUT, Labels, Quantity, Target};
use crate::model::Schema;
use crate::network::layers;
use prost::Message;
use proto::{Attribute, DOUBLE, Entry, FLOAT, Graph, INT64, Node, OperatorSet, Port, STRING, Tensor};
use serde_json::json;

const CLASSICAL: &str = "ai.onnx.ml";

/// Each method gives the name of the value that it adds.
impl Graph {
    fn constant(&mut self, element: i32, dims: &[usize], contents: Tensor) -> String {
        let name = format!("constant{}", self.constants.len());
        let dims = dims.iter().map(|dim| *dim as i64).collect();
        self.constants.push(Tensor { name: name.clone(), element, dims, ..contents });
        name
    }

    fn floats(&mut self, dims: &[usize], floats: &[f32]) -> String {
        self.constant(FLOAT, dims, Tensor { floats: floats.to_vec(), ..Tensor::default() })
    }

    fn apply(&mut self, operator: &str, inputs: &[&String], attributes: &[Attribute]) -> String {
        let output = format!("value{}", self.nodes.len());
        let domain = if operator == "OneHotEncoder" { CLASSICAL } else { "" };
        let inputs = inputs.iter().map(|name| (*name).clone()).collect();
        self.nodes.push(Node {
            inputs,
            output: output.clone(),
            operator: operator.to_owned(),
            attributes: attributes.to_vec(),
            domain: domain.to_owned(),
        });
        output
    }

    fn with_numbers(&mut self, operator: &str, input: &String, numbers: &[f32]) -> String {
        let numbers = self.floats(&[numbers.len()], numbers);
        self.apply(operator, &[input, &numbers], &[])
    }

    fn columns(&mut self, input: &String, dims: &[usize], integers: Vec<i64>) -> String {
        let places = self.constant(INT64, dims, Tensor { integers, ..Tensor::default() });
        self.apply("Gather", &[input, &places], &[Attribute::of_integer("axis", 1)])
    }

    fn input(&mut self, name: &str, element: i32, width: usize) -> String {
        self.inputs.push(Port::new(name, element, width));
        name.to_owned()
    }

    /// Makes an output of the last value.
    fn output(&mut self, name: &str, element: i32, width: usize) {
        self.nodes.last_mut().expect("there is a value").output = name.to_owned();
        self.outputs.push(Port::new(name, element, width));
    }

    /// Every known spelling has a mark of its own, and a product then adds those of each category.
    fn one_hot(&mut self, column: &String, labels: &Labels) -> String {
        let names = labels.names.iter().cloned().zip(0..);
        let (texts, places): (Vec<String>, Vec<usize>) = names.chain(labels.spellings.iter().cloned()).unzip();
        let marks = self.apply("OneHotEncoder", &[column], &[Attribute::of_strings("cats_strings", &texts)]);
        if labels.spellings.is_empty() {
            return marks;
        }
        let width = labels.names.len();
        let row = |place: usize| (0..width).map(move |category| f32::from(category == place));
        let sums = self.floats(&[texts.len(), width], &places.into_iter().flat_map(row).collect::<Vec<_>>());
        self.apply("MatMul", &[&marks, &sums], &[])
    }

    /// The numbers come first and then the categories, so the columns are put back in the model's order at the end.
    fn preprocess(&mut self, schema: &Schema) -> String {
        let mut means = Vec::new();
        let mut scales = Vec::new();
        let mut lists = Vec::new();
        let mut order = Vec::new();
        let mut next_category =
            schema.inputs.iter().filter(|input| matches!(input.encoding, Encoding::Number(_))).count() as i64;
        for input in &schema.inputs {
            match &input.encoding {
                Encoding::Number(Quantity { mean, scale, .. }) => {
                    order.push(means.len() as i64);
                    means.push(*mean);
                    scales.push(*scale as f32);
                }
                Encoding::Categories(categories) => {
                    order.extend((next_category..).take(categories.names.len()));
                    next_category += categories.names.len() as i64;
                    lists.push(categories);
                }
            }
        }
        let mut parts = Vec::new();
        if !means.is_empty() {
            let numbers = self.input("numbers", DOUBLE, means.len());
            // A column far from zero, such as a time, has no digits left in a float until it is centred.
            let means = self.constant(DOUBLE, &[means.len()], Tensor { doubles: means, ..Tensor::default() });
            let centred = self.apply("Sub", &[&numbers, &means], &[]);
            let centred = self.apply("Cast", &[&centred], &[Attribute::of_integer("to", FLOAT.into())]);
            let scaled = self.with_numbers("Div", &centred, &scales);
            let [low, zero, high] =
                [-LARGEST_INPUT, 0.0, LARGEST_INPUT].map(|number| self.floats(&[], &[number as f32]));
            let is_missing = self.apply("IsNaN", &[&centred], &[]);
            let filled = self.apply("Where", &[&is_missing, &zero, &scaled], &[]);
            parts.push(self.apply("Clip", &[&filled, &low, &high], &[]));
        }
        if !lists.is_empty() {
            let categories = self.input("categories", STRING, lists.len());
            for (index, list) in (0..).zip(lists) {
                let column = self.columns(&categories, &[], vec![index]);
                parts.push(self.one_hot(&column, list));
            }
        }
        let joined = self.apply("Concat", &parts.iter().collect::<Vec<_>>(), &[Attribute::of_integer("axis", 1)]);
        self.columns(&joined, &[order.len()], order)
    }
}

impl Model {
    /// The bytes of an ONNX file. It takes raw `numbers` and `categories`, whose columns its metadata lists.
    pub fn to_onnx(&self) -> Vec<u8> {
        let schema = &self.0.schema;
        let network = &self.0.network;
        let mut graph = Graph { name: "fasi".to_owned(), ..Graph::default() };
        let mut value = graph.preprocess(schema);
        for (index, layer) in layers(&network.sizes).into_iter().enumerate() {
            let (weights, biases) = network.weights[layer.span()].split_at(layer.inputs * layer.outputs);
            let weights = graph.floats(&[layer.inputs, layer.outputs], weights);
            let biases = graph.floats(&[layer.outputs], biases);
            value = if index == 0 { value } else { graph.apply("Tanh", &[&value], &[]) };
            value = graph.apply("Gemm", &[&value, &weights, &biases], &[]);
        }
        match &schema.target {
            Target::Number(Quantity { mean, scale, .. }) => {
                let scaled = graph.with_numbers("Mul", &value, &[*scale as f32]);
                graph.with_numbers("Add", &scaled, &[*mean as f32]);
                graph.output("prediction", FLOAT, 1);
            }
            Target::Classes(Labels { names: labels, .. }) => {
                let names =
                    graph.constant(STRING, &[labels.len()], Tensor { strings: labels.clone(), ..Tensor::default() });
                let winner = graph.apply("ArgMax", &[&value], &[Attribute::of_integer("axis", 1)]);
                graph.apply("Gather", &[&names, &winner], &[]);
                graph.output("prediction", STRING, 1);
                graph.apply("Softmax", &[&value], &[]);
                graph.output("probabilities", FLOAT, labels.len());
            }
        }
        proto::Model {
            ir_version: 7,
            producer: "FASI".to_owned(),
            graph: Some(graph),
            operator_sets: [("", 13), (CLASSICAL, 1)]
                .map(|(domain, version)| OperatorSet { domain: domain.to_owned(), version })
                .into(),
            metadata: self.metadata(),
        }
        .encode_to_vec()
    }

    /// What the inputs and the outputs are, in JSON.
    fn metadata(&self) -> Vec<Entry> {
        let schema = &self.0.schema;
        let mut numbers = Vec::new();
        let mut units = Vec::new();
        let mut categories = Vec::new();
        let mut values = Vec::new();
        for input in &schema.inputs {
            match &input.encoding {
                Encoding::Number(quantity) => {
                    numbers.push(&schema.columns[input.column]);
                    units.push(quantity.unit.converted());
                }
                Encoding::Categories(labels) => {
                    categories.push(&schema.columns[input.column]);
                    values.push(
                        labels.names.iter().chain(labels.spellings.iter().map(|(text, _)| text)).collect::<Vec<_>>(),
                    );
                }
            }
        }
        let entries = [
            ("numbers", json!(numbers)),
            ("number_units", json!(units)),
            ("categories", json!(categories)),
            ("category_values", json!(values)),
            ("classes", json!(self.classes())),
            ("prediction_unit", json!(self.unit())),
        ];
        entries.map(|(key, value)| Entry { key: key.to_owned(), value: value.to_string() }).into()
    }
}
