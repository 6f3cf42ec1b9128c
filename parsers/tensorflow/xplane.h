/* parsers/tensorflow/xplane.h: the .xplane.pb files of TensorFlow's and JAX's profiler. */
#ifndef PARSERS_TENSORFLOW_XPLANE_H
#define PARSERS_TENSORFLOW_XPLANE_H

#include "parsers/api/parser.h"

extern const Parser xplane_parser;

#endif
