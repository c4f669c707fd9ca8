package io.millrace.spec;

import com.fasterxml.jackson.databind.JsonNode;
import io.millrace.plugin.Plugins;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;

/** What is noticed while one spec is read. */
public final class SpecContext {
  public final Plugins plugins;

  /** Where relative paths start. */
  final Path base;

  public final List<String> warnings = new ArrayList<>();
  public final List<RequiredAccess> needs = new ArrayList<>();
  public boolean sourceRead;

  /** Whether the spec's morphline may name the sink's target itself. */
  public boolean morphlineMayLoad;

  /** Whether a fleet has accepted the spec before, perhaps by laxer rules. */
  public final boolean stored;

  /** Where the user wrote each value, which converting an old spec may have moved. */
  private final IdentityHashMap<JsonNode, String> paths = new IdentityHashMap<>();

  public SpecContext(Path base, Plugins plugins, boolean stored) {
    this.base = base;
    this.plugins = plugins;
    this.stored = stored;
  }

  public void remember(JsonNode json, String path) {
    // Jackson shares its nodes of booleans, small numbers and empty text.
    if (json.isContainerNode() || (json.isTextual() && !json.asText().isEmpty())) {
      paths.put(json, path);
    }
    json.properties().forEach(member -> remember(member.getValue(), path + "." + member.getKey()));
    for (int i = 0; json.isArray() && i < json.size(); i++) {
      remember(json.get(i), path + "[" + i + "]");
    }
  }

  public String pathOf(JsonNode json, String otherwise) {
    return paths.getOrDefault(json, otherwise);
  }
}
