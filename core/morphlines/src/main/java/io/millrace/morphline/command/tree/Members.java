package io.millrace.morphline.command.tree;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ForwardingMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The members of a JSON object. Most are only asked for a name or two, which an array answers
 * sooner than a hash table can be built. Any other use builds the table.
 */
final class Members extends ForwardingMap<String, JsonNode> {
  /** Names and nodes, in turn. */
  private final Object[] pairs;

  private final int length;
  private @Nullable Map<String, JsonNode> table;

  Members(Object[] pairs, int length) {
    this.length = length;
    this.pairs = pairs;
  }

  @Override
  public @Nullable JsonNode get(@Nullable Object name) {
    if (table != null) {
      return table.get(name);
    }
    // From the end, since the last member of a name wins.
    for (int i = length - 2; i >= 0; i -= 2) {
      if (((String) pairs[i]).equals(name)) {
        return (JsonNode) pairs[i + 1];
      }
    }
    return null;
  }

  @Override
  protected Map<String, JsonNode> delegate() {
    if (table == null) {
      Map<String, JsonNode> built = new LinkedHashMap<>();
      for (int i = 0; i < length; i += 2) {
        built.put((String) pairs[i], (JsonNode) pairs[i + 1]);
      }
      table = built;
    }
    return table;
  }
}
