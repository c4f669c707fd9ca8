package io.millrace.fleet.rejects;

import com.google.common.primitives.Longs;
import java.util.Optional;

/** The origin of a stream's reject, such as {@code gauges-0@17}. */
record RecordOrigin(String partition, long offset) {
  static Optional<RecordOrigin> of(Reject reject) {
    String origin = reject.origin();
    int at = origin.lastIndexOf('@');
    return Optional.ofNullable(at < 0 ? null : Longs.tryParse(origin.substring(at + 1)))
        .map(offset -> new RecordOrigin(origin.substring(0, at), offset));
  }
}
