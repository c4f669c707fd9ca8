/** A Kafka record's key, headers, time and topic, as fields. */
@NullMarked
package io.millrace.format.kafka;

import org.jspecify.annotations.NullMarked;
