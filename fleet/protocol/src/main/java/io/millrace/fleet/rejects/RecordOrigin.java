package io.millrace.fleet.rejects;

import io.millrace.catalog.Inputs;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The origin of a stream's reject, such as {@code gauges-0@17}. */
public record RecordOrigin(String topic, int partition, long offset) {
  /** What pushed and queued messages have in place of a topic. */
  public static final String INBOX = "inbox";

  private static final Pattern FORM = Pattern.compile("([\\w.-]+)-(\\d{1,9})@(\\d{1,18})");

  public static Optional<RecordOrigin> of(String origin) {
    Matcher parts = FORM.matcher(origin);
    return parts.matches()
        ? Optional.of(
            new RecordOrigin(
                parts.group(1), Integer.parseInt(parts.group(2)), Long.parseLong(parts.group(3))))
        : Optional.empty();
  }

  Inputs input(String topicId) {
    return Inputs.ofOffsets(new Inputs.Partition(topic, topicId, partition), offset, offset + 1);
  }
}
