package io.millrace.morphline.host;

import io.millrace.morphline.Access;
import io.millrace.morphline.MorphlineOptions;
import io.millrace.morphline.hbase.HBaseColumn;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all chains of one morphline share. Thread-safe. */
public final class Compilation {
  private final MorphlineOptions options;
  private final PluginClasses plugins;
  private final Set<Access> accesses = new LinkedHashSet<>();
  private final Set<HBaseColumn> hbaseColumns = new LinkedHashSet<>();
  private final Map<Object, Object> shared = new HashMap<>();

  /** The commands that need no plugin, by the name of their class. */
  final Map<String, Definition> builtIns;

  public Compilation(MorphlineOptions options, Map<String, Definition> builtIns) {
    this.builtIns = builtIns;
    this.options = options;
    plugins = new PluginClasses(options.plugins());
  }

  public MorphlineOptions options() {
    return options;
  }

  public PluginClasses plugins() {
    return plugins;
  }

  /** Notes an access, or refuses the config if the policy forbids it. */
  public void require(Access.Kind kind, String target) {
    Access access = new Access(kind, target);
    if (!allows(access)) {
      throw new IllegalArgumentException("this config may not " + access);
    }
  }

  synchronized boolean allows(Access access) {
    return accesses.contains(access) || (options.policy().test(access) && accesses.add(access));
  }

  public Path requireFile(Access.Kind kind, String name) {
    Path path = Path.of(name).toAbsolutePath().normalize();
    require(kind, path.toString());
    return path;
  }

  /** A system property, or else an environment variable. */
  public @Nullable String outsideVariable(String name) {
    require(Access.Kind.VARIABLE, name);
    return System.getProperty(name, System.getenv(name));
  }

  /** Makes a costly, immutable thing once for all chains. */
  public synchronized <T> T once(Object key, Class<T> type, Supplier<T> maker) {
    List<Object> typedKey = List.of(type, key);
    if (!shared.containsKey(typedKey)) {
      shared.put(typedKey, maker.get());
    }
    return type.cast(shared.get(typedKey));
  }

  public synchronized void reads(HBaseColumn column) {
    hbaseColumns.add(column);
  }

  synchronized List<Access> accesses() {
    return List.copyOf(accesses);
  }

  synchronized List<HBaseColumn> hbaseColumns() {
    return List.copyOf(hbaseColumns);
  }
}
