package io.millrace.dialect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.millrace.columns.Json;
import io.millrace.dialect.addax.AddaxJob;
import io.millrace.dialect.addax.AddaxVariables;
import io.millrace.spec.SpecException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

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
    JsonNode job = AddaxJob.isOne(text) ? CompiledSpec.parse(text) : yaml(text);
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
    // YAML would make 7 of 007, and false of no. A spec takes its numbers and flags as text too.
    Resolver plain =
        new Resolver() {
          @Override
          protected void addImplicitResolvers() {
            addImplicitResolver(Tag.MERGE, MERGE, "<");
            addImplicitResolver(Tag.NULL, NULL, "~nN\0");
            addImplicitResolver(Tag.NULL, EMPTY, null);
          }
        };
    DumperOptions unused = new DumperOptions();
    try {
      Object job =
          new Yaml(new SafeConstructor(new LoaderOptions()), new Representer(unused), unused, plain)
              .load(text);
      return Json.read(Json.write(job), JsonNode.class);
    } catch (YAMLException e) {
      // The parser's own message quotes the line, which may hold a password.
      throw new SpecException(
          "$",
          "not YAML once its variables are filled in"
              + (e instanceof MarkedYAMLException at
                  ? ", near line " + (1 + at.getProblemMark().getLine())
                  : ""));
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
