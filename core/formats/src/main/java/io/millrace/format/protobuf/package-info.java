/** Protobuf messages. */
@NullMarked
package io.millrace.format.protobuf;

import org.jspecify.annotations.NullMarked;
