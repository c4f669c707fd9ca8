package io.millrace.spec;

import io.millrace.pipeline.Source;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** Reads where an {@code ioConfig} takes its events from. */
final class SourceSpecs {
  private static final Pattern TOPIC_NAME = Pattern.compile("[a-zA-Z0-9._-]{1,249}");

  private SourceSpecs() {}

  static Source topic(SpecNode io) {
    io.refuseIfSet("topicPattern", "is not supported; name one topic");
    SpecNode topic = io.require("topic");
    if (!TOPIC_NAME.matcher(topic.text()).matches()) {
      throw topic.refusal("\"" + topic.text() + "\" is not a valid name for a Kafka topic");
    }
    SpecNode properties = io.get("consumerProperties");
    String servers = properties.get("bootstrap.servers").text("");
    for (String key : properties.keys()) {
      if (!key.equals("bootstrap.servers")) {
        properties.get(key).warn("has no effect: the fleet's own Kafka settings apply");
      }
    }
    return new Source.Topic(topic.text(), servers, io.get("useEarliestOffset").flag(false));
  }

  static Source batch(SpecNode io, Path base) {
    SpecNode source = io.require("inputSource");
    SpecNode type = source.require("type");
    return switch (type.text()) {
      case "local" -> localFiles(source, base);
      case "inline" -> new Source.Inline(source.require("data").text());
      default ->
          throw type.refusal(
              "input source \"" + type.text() + "\" is not supported; use local or inline");
    };
  }

  private static Source localFiles(SpecNode source, Path base) {
    Function<String, Path> resolve = name -> base.resolve(name).normalize();
    List<Path> files = source.get("files").elements().stream().map(f -> f.parse(resolve)).toList();
    SpecNode baseDir = files.isEmpty() ? source.require("baseDir") : source.get("baseDir");
    SpecNode filter = baseDir.isPresent() ? source.require("filter") : source.get("filter");
    return new Source.LocalFiles(baseDir.parseIfPresent(resolve), filter.text("*"), files);
  }
}
