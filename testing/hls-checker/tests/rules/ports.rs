use crate::Sample;
use fasi_hls_checker::Rule::MemoryPorts;

#[test]
fn a_bank_has_two_ports() {
    Sample::pipelined("", "out[i] = data[i] + data[i + 1] + data[i];").is_sound();
    let three = Sample::pipelined("", "out[i] = data[i] + data[i + 1] + data[i + 2];");
    three.breaks(&[MemoryPorts]);
    three.at_interval(2).is_sound();
}

#[test]
fn a_simple_dual_port_ram_has_one_read_and_one_write() {
    let storage = "#pragma HLS bind_storage variable=data type=ram_s2p impl=bram";
    Sample::pipelined(storage, "data[i] = data[i] + 1.0f;").is_sound();
    Sample::pipelined(storage, "out[i] = data[i] + data[i + 1];").breaks(&[MemoryPorts]);
    Sample::pipelined(storage, "data[i] = 0; data[n] = 0;").breaks(&[MemoryPorts]);
}

#[test]
fn a_bus_allows_one_access() {
    for body in ["data[i] = in[i] + in[n];", "out[i] = 0; out[n] = 1;"] {
        Sample::pipelined("", body).breaks(&[MemoryPorts]);
        Sample::pipelined("", body).at_interval(2).is_sound();
    }
}

#[test]
fn lanes_need_banks_of_their_own() {
    let partition = "#pragma HLS array_partition variable=banks type=complete dim=1";
    let body = "lanes: for (int lane = 0; lane < 4; lane++) { bump(banks[lane], i); }";
    let kernel = Sample::pipelined(&format!("static float banks[4][N];\n{partition}"), body)
        .with_helpers("static void bump(float bank[N], int at) { bank[at] += 1.0f; }");
    kernel.is_sound();
    kernel.with(partition, "").breaks(&[MemoryPorts]);
    kernel.with("dim=1", "dim=2").breaks(&[MemoryPorts]);
    kernel.with("banks[lane]", "banks[lane + n]").breaks(&[MemoryPorts]);
    for (layout, sound_stride, crowded_stride) in [("cyclic", 1, 2), ("block", 2, 1)] {
        let halves = kernel.with("complete", &format!("{layout} factor=2")).with("lane < 4", "lane < 2");
        halves.with("[lane]", &format!("[lane * {sound_stride}]")).is_sound();
        halves.with("[lane]", &format!("[lane * {crowded_stride}]")).breaks(&[MemoryPorts]);
    }
}

#[test]
fn tables_fields_and_local_arrays_are_memories() {
    let helpers = "static const float table[] = {1.0f, 2.0f, 3.0f}; struct Frame { float low[3]; };";
    for (array, inside) in [("table", ""), ("frame.low", ""), ("x", "float x[3] = {in[i]};")] {
        let body = format!("{inside}\n// split\nout[i] = {array}[n] + {array}[n + 1] + {array}[n + 2];");
        let kernel = Sample::pipelined("static Frame frame;", &body).with_helpers(helpers);
        kernel.breaks(&[MemoryPorts]);
        kernel
            .with("// split", &format!("#pragma HLS array_partition variable={array} type=complete dim=0"))
            .is_sound();
    }
}

#[test]
fn a_pipelined_function_is_checked_as_a_loop_is() {
    let helper = "float sum(const float a[N]) {\n#pragma HLS pipeline II=1\nreturn a[0] + a[1] + a[2]; }";
    let kernel = Sample::new(helper, "out[0] = sum(data);");
    kernel.breaks(&[MemoryPorts]);
    kernel.at_interval(2).is_sound();
}
