// Runs an export on its test vectors with ONNX Runtime.
//   c++ -std=c++17 onnx_caller.cpp -I PREFIX/include/onnxruntime/core/session -L PREFIX/lib -lonnxruntime
//   ./a.out agent.onnx agent.vectors
#include <onnxruntime_cxx_api.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>
#include <string>
#include <vector>

struct Array {
  std::string name, type;
  std::vector<int64_t> shape;
  std::vector<char> bytes;
};

bool agrees(const Array& expected, const Ort::Value& found) {
  if (found.GetTensorTypeAndShapeInfo().GetShape() != expected.shape) return false;
  auto close = [&](auto* got) {
    auto* wanted = reinterpret_cast<decltype(got)>(expected.bytes.data());
    return std::equal(wanted, wanted + expected.bytes.size() / sizeof *got, got,
                      [](double a, double b) { return std::abs(a - b) <= 1e-4 * std::max(1.0, std::abs(a)); });
  };
  if (expected.type == "float32") return close(found.GetTensorData<float>());
  if (expected.type == "float64") return close(found.GetTensorData<double>());
  return !std::memcmp(expected.bytes.data(), found.GetTensorRawData(), expected.bytes.size());
}

int main(int count, char** arguments) {
  if (count != 3) return std::cerr << "usage: MODEL.onnx MODEL.vectors\n", 2;
  const std::string folder = std::string(arguments[2]) + "/";
  std::vector<Array> inputs, outputs;
  std::ifstream index(folder + "index.txt");
  for (std::string side, file; index >> side >> file;) {
    Array array;
    size_t rank;
    index >> array.type >> rank;
    array.shape.resize(rank);
    for (auto& size : array.shape) index >> size;
    std::getline(index >> std::ws, array.name);
    std::ifstream data(folder + file, std::ios::binary);
    array.bytes.assign(std::istreambuf_iterator<char>(data), {});
    (side == "input" ? inputs : outputs).push_back(std::move(array));
  }
  if (outputs.empty()) return std::cerr << "no test vectors in " << folder << "\n", 2;

  Ort::Env env;
  Ort::Session session(env, arguments[1], Ort::SessionOptions{});
  const auto memory = Ort::MemoryInfo::CreateCpu(OrtArenaAllocator, OrtMemTypeDefault);
  std::vector<const char*> input_names, output_names;
  std::vector<Ort::Value> tensors;
  for (size_t i = 0; i < inputs.size(); ++i) {  // The index lists them in the model's order.
    auto& [name, _, shape, bytes] = inputs[i];
    const auto type = session.GetInputTypeInfo(i).GetTensorTypeAndShapeInfo().GetElementType();
    input_names.push_back(name.c_str());
    tensors.push_back(Ort::Value::CreateTensor(memory, bytes.data(), bytes.size(), shape.data(), shape.size(), type));
  }
  for (const auto& output : outputs) output_names.push_back(output.name.c_str());
  const auto found = session.Run(Ort::RunOptions{}, input_names.data(), tensors.data(), tensors.size(),
                                 output_names.data(), output_names.size());

  int wrong = 0;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const bool same = agrees(outputs[i], found[i]);
    std::cout << outputs[i].name << (same ? " agrees\n" : " DIFFERS\n");
    wrong += !same;
  }
  return wrong > 0;
}
