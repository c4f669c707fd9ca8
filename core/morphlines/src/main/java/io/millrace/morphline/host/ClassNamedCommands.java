package io.millrace.morphline.host;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueFactory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Kite instantiates the class in {@code "a/b/XBuilder" {}} by itself, whatever class it is, and
 * cannot see plugins. Respelling the name makes Kite ask the host, as it does for any other name.
 */
final class ClassNamedCommands {
  private static final char SEPARATOR = '|';
  static final Set<String> CHAINS = Set.of("commands", "conditions", "then", "else");

  private ClassNamedCommands() {}

  static Config disguise(Config morphline) {
    return ((ConfigObject) visit(morphline.root(), "", false)).toConfig();
  }

  /** The class that a command's name stands for, if it stands for one. */
  static Optional<String> className(String command) {
    return Optional.of(command.replace(SEPARATOR, '.')).filter(name -> !name.equals(command));
  }

  private static ConfigValue visit(ConfigValue value, String key, boolean isCommand) {
    if (value instanceof ConfigList list) {
      List<ConfigValue> items =
          list.stream()
              .map(item -> visit(item, "", CHAINS.contains(key) || looksLikeCommand(item)))
              .toList();
      return ConfigValueFactory.fromIterable(items).withOrigin(list.origin());
    }
    if (!(value instanceof ConfigObject object)) {
      return value;
    }
    Map<String, ConfigValue> members = new LinkedHashMap<>();
    object.forEach(
        (name, member) -> {
          // HOCON reads an object with numbers for keys as a list, so that can be a chain too.
          boolean holdsCommand =
              name.equals("not") || name.endsWith("NotBuilder") || CHAINS.contains(key);
          members.put(
              isCommand ? name.replace('/', SEPARATOR).replace('.', SEPARATOR) : name,
              visit(member, name, holdsCommand));
        });
    return ConfigValueFactory.fromMap(members).withOrigin(object.origin());
  }

  /** A user's command may keep a chain under any key. */
  private static boolean looksLikeCommand(ConfigValue item) {
    return item instanceof ConfigObject object
        && object.size() == 1
        && object.values().iterator().next() instanceof ConfigObject;
  }
}
