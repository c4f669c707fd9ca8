package io.millrace.morphline.host;

import io.millrace.morphline.Access;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;
import org.kitesdk.morphline.api.CommandBuilder;

/** The commands that {@code importCommands} makes visible. The last one with a name wins. */
final class Imports {
  private static final String KITE = "org.kitesdk.";
  private static final String BEFORE_KITE = "com.cloudera.cdk.";

  private final Compilation compilation;
  private final Map<String, Definition> byName = new HashMap<>();

  Imports(Compilation compilation, Collection<String> specs) {
    this.compilation = compilation;
    List<String> known = new ArrayList<>(compilation.builtIns.keySet());
    known.addAll(compilation.plugins().scan());
    Set<String> imported = new LinkedHashSet<>();
    for (String spec : specs) {
      if (spec.endsWith("*")) {
        known.stream()
            .filter(name -> matches(spec, name) || matchesOldName(spec, name))
            .forEach(imported::add);
      } else {
        imported.add(spec);
      }
    }
    for (String className : imported) {
      ofClass(className).ifPresent(found -> found.names().forEach(name -> byName.put(name, found)));
    }
  }

  /** Throws {@link IllegalArgumentException}, with advice, for an unknown command. */
  Definition find(String name) {
    Optional<String> className = ClassNamedCommands.className(name);
    if (className.isPresent()) {
      return ofClass(className.get())
          .orElseThrow(
              () -> new IllegalArgumentException("cannot find command class " + className.get()));
    }
    Definition found = byName.get(name);
    if (found == null) {
      String advice =
          compilation.builtIns.values().stream()
              .filter(each -> each.names().contains(name))
              .findFirst()
              .map(each -> "; add \"" + each.className() + "\" to importCommands")
              .orElseGet(
                  () ->
                      Refusals.hint(name, byName.keySet())
                          + ". A command of your own needs its jar among the plugins");
      throw new IllegalArgumentException("unknown command `" + name + "`" + advice);
    }
    return found;
  }

  private Optional<Definition> ofClass(String className) {
    return Optional.ofNullable(compilation.builtIns.get(className.replace(BEFORE_KITE, KITE)))
        .or(() -> compilation.plugins().find(className, CommandBuilder.class).map(this::ofPlugin));
  }

  private Definition ofPlugin(Class<? extends CommandBuilder> type) {
    return new Definition(
        type.getName(),
        PluginClasses.instantiate(type).getNames(),
        false,
        site -> {
          compilation.require(Access.Kind.PLUGIN, type.getName());
          Thread thread = Thread.currentThread();
          ClassLoader before = thread.getContextClassLoader();
          thread.setContextClassLoader(type.getClassLoader());
          try {
            return site.buildWith(PluginClasses.instantiate(type));
          } finally {
            thread.setContextClassLoader(before);
          }
        });
  }

  private static boolean matchesOldName(String spec, String className) {
    return spec.startsWith("com.cloudera.") && matches(spec, className.replace(KITE, BEFORE_KITE));
  }

  private static boolean matches(String spec, String className) {
    String prefix = StringUtils.stripEnd(spec, "*");
    return className.startsWith(prefix)
        && (spec.endsWith("**") || className.indexOf('.', prefix.length()) < 0);
  }
}
