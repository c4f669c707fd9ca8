package io.millrace.fleet.rejects;

import com.google.common.primitives.Longs;
import java.util.Optional;
import org.apache.commons.lang3.StringUtils;

/** The origin of a stream's reject, such as {@code gauges-0@17}. */
public record RecordOrigin(String partition, long offset) {
  /** What pushed and queued messages have in place of a topic. */
  public static final String INBOX = "inbox";

  public String topic() {
    return StringUtils.substringBeforeLast(partition, "-");
  }

  public static Optional<RecordOrigin> of(Reject reject) {
    String origin = reject.origin();
    int at = origin.lastIndexOf('@');
    return Optional.ofNullable(at < 0 ? null : Longs.tryParse(origin.substring(at + 1)))
        .map(offset -> new RecordOrigin(origin.substring(0, at), offset));
  }
}
