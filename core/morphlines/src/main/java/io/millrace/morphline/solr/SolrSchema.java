package io.millrace.morphline.solr;

import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * What the commands need of a schema.
 *
 * @param dynamicFields patterns that start or end with {@code *}
 */
public record SolrSchema(
    @Nullable String uniqueKey, Set<String> fields, List<String> dynamicFields) {
  public boolean knows(String field) {
    return fields.contains(field)
        || dynamicFields.stream()
            .anyMatch(
                pattern ->
                    pattern.startsWith("*")
                        ? field.endsWith(pattern.substring(1))
                        : field.startsWith(StringUtils.chop(pattern)));
  }
}
