package io.millrace.chunk;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.columns.Json;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One piece of a batch source that is read from start to end, such as a file.
 *
 * @param bytes its size as it is stored, or a guess
 * @param part which of the source's parts it belongs to
 * @param ordinal its position among all of the job's splits
 * @param details what else its own kind of source needs to read it
 */
public record Split(String name, long bytes, int part, int ordinal, @Nullable JsonNode details) {
  /** The last of a job whose sink has work to do once all others are loaded. It has no rows. */
  public static Split closing(int ordinal) {
    return new Split("the end of the job", 0, -1, ordinal, null);
  }

  public boolean isClosing() {
    return part < 0;
  }

  public <T> Optional<T> details(Class<T> type) {
    return Optional.ofNullable(details)
        .filter(JsonNode::isObject)
        .map(json -> Json.read(Json.write(json), type));
  }
}
