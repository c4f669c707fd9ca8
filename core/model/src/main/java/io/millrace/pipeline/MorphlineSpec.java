package io.millrace.pipeline;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A morphline.
 *
 * @param name what messages call it
 * @param text null until its file has been read
 * @param fields put on every record that it is given
 * @param takesBytes whether it gets each event as an attachment, and not as the fields that a
 *     format made of it
 * @param ignoresFirstLine whether its reader skips a line, which the format then has done for it
 * @param commands the names of those that it is seen to use
 */
public record MorphlineSpec(
    String name,
    @Nullable Path file,
    @Nullable Secret text,
    @Nullable String id,
    Map<String, Secret> variables,
    Map<String, String> fields,
    boolean takesBytes,
    boolean ignoresFirstLine,
    Set<String> commands) {
  /** If so, only what it loads is stored, and not what leaves its last command. */
  public boolean loadsSolr() {
    return commands.contains("loadSolr");
  }

  /** Whether it numbers the records of an input under that input's {@code base_id}. */
  public boolean needsBaseId() {
    return commands.contains("generateSolrSequenceKey")
        || commands.contains("sanitizeUniqueSolrKey");
  }
}
