package io.millrace.spec;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Completes an Addax job from what only its own machine has, so that it can run on any. */
public final class AddaxFile {
  private static final Pattern YAML_SHAPE =
      Pattern.compile("(?ms)(?=.*^job\\s*:)(?=.*\\breader\\s*:)");

  private AddaxFile() {}

  public static boolean isOne(String text) {
    return AddaxJob.isOne(text) || YAML_SHAPE.matcher(text).lookingAt();
  }

  /** The job as JSON, with its variables filled in, and the text of each {@code @file} query. */
  public static String complete(String written, Map<String, String> variables, Instant now) {
    String text = AddaxVariables.fill(written, variables, now);
    JsonNode job = AddaxJob.isOne(text) ? DruidSpec.parse(text) : yaml(text);
    for (JsonNode connection : job.findParents("querySql")) {
      JsonNode own = connection.get("querySql");
      ArrayNode queries = ((ObjectNode) connection).putArray("querySql");
      (own.isArray() ? own.valueStream() : Stream.of(own))
          .forEach(
              query ->
                  queries.add(query.asText().startsWith("@") ? contentOf(query.asText()) : query));
    }
    return job.toString();
  }

  private static JsonNode yaml(String text) {
    try {
      return new YAMLMapper().readTree(text);
    } catch (JsonProcessingException e) {
      // The parser's own message quotes the line, which may hold a password.
      throw new SpecException("$", "not YAML, near line " + e.getLocation().getLineNr());
    }
  }

  private static JsonNode contentOf(String reference) {
    try {
      return TextNode.valueOf(Files.readString(Path.of(reference.substring(1))));
    } catch (IOException e) {
      throw new SpecException("querySql", "cannot read the file " + reference.substring(1));
    }
  }
}
