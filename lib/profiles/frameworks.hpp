// One for each file in this folder. frameworks.cpp lists them.
#pragma once

#include "profiles/profile.hpp"

namespace halfpixel {

const Framework& pillow_framework();
const Framework& opencv_framework();

const Framework& torch_framework();
const Framework& torchvision_framework();

const Framework& tf_framework();
const Framework& tf1_framework();
const Framework& tflite_framework();

const Framework& onnxruntime_framework();
const Framework& onnx_framework();
const Framework& openvino_framework();

const Framework& jax_framework();
const Framework& skimage_framework();
const Framework& scipy_framework();
const Framework& matlab_framework();
const Framework& itk_framework();
const Framework& nnunet_framework();

const Framework& tvm_framework();
const Framework& onednn_framework();
const Framework& armnn_framework();

const Framework& webgl_framework();
const Framework& webnn_framework();
const Framework& directml_framework();

const Framework& openvino_onnx_framework();
const Framework& opencv_dnn_framework();
const Framework& opencv_warp_framework();

}  // namespace halfpixel
