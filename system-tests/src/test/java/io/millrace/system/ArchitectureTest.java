package io.millrace.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import com.tngtech.archunit.core.domain.Dependency;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.millrace.cli.EmbeddedBroker;
import io.millrace.fleet.Fleet;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The module graph keeps the services apart. These are the rules that it cannot hold. */
class ArchitectureTest {
  static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.millrace");

  /** From the bottom up. A package that is named nowhere is part of {@code core} or a connector. */
  private static final List<String> LAYERS =
      List.of(
          "fleet\\.(protocol|stage|rejects)",
          "fleet\\.(coordination|ledger|window)",
          "fleet\\.(settings|process|kafka|client|inputs|storage|druid|streams|upgrade|health)",
          "fleet\\.(access|admin)",
          "fleet(\\..*)?",
          "edge",
          "(parser|rollup|writer|realtime|connector|control)(\\..*)?",
          "cli");

  @Test
  void arrowsPointOnlyDown() {
    assertThat(
            MAIN.stream()
                .flatMap(each -> each.getDirectDependenciesFromSelf().stream())
                .filter(arrow -> layer(arrow.getOriginClass()) < layer(arrow.getTargetClass()))
                .map(Dependency::getDescription))
        .isEmpty();
  }

  @Test
  void noServiceUsesAnother() {
    slices()
        .matching("io.millrace.(parser|rollup|writer|realtime|connector|control)..")
        .should()
        .notDependOnEachOther()
        .check(MAIN);
  }

  @Test
  void noPackagesFormACycle() {
    slices().matching("io.millrace.(**)").should().beFreeOfCycles().check(MAIN);
  }

  @Test
  void onlyWiringSeesFleet() {
    noClasses()
        .that()
        .haveNameNotMatching(
            ".*\\.(\\w*Service|ServiceHost|FleetBeans|Fleet|LocalFleet|LocalServer|RunCommand)")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(Fleet.class)
        .check(MAIN);
  }

  @Test
  void onlyTheRootsReadTheWallClock() {
    assertThat(
            MAIN.stream()
                .flatMap(each -> each.getAccessesFromSelf().stream())
                .filter(
                    use ->
                        use.getTarget()
                            .getFullName()
                            .matches(
                                "java\\.(lang\\.System\\.currentTimeMillis|time\\.Clock\\.system|time\\.\\w+\\.now\\((?!java.time.Clock)).*"))
                .map(use -> use.getOriginOwner().getSimpleName()))
        .isSubsetOf(
            "ServiceHost",
            "LocalFleet",
            // Nothing hands a clock to these parts of the core and the connectors.
            "CompiledSpec",
            "Ingester",
            "SinkIngester",
            "Sampler",
            "FileRows",
            "TextFileRows",
            "Pull")
        .contains("ServiceHost");
  }

  @Test
  void kafkasInternalsAreNotUsed() {
    noClasses()
        .that()
        .doNotBelongToAnyOf(EmbeddedBroker.class)
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.apache.kafka..internals..", "org.apache.kafka.common.utils..", "kafka..")
        .check(MAIN);
  }

  @Test
  void onlyOnePackageUsesDruid() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.millrace.druid..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.druid..", "org.joda..")
        .check(MAIN);
  }

  @Test
  void stagesDoNotNeedQuarkus() {
    noClasses()
        .that()
        .resideOutsideOfPackages(
            "io.millrace.fleet.quarkus",
            "io.millrace.edge",
            "io.millrace.control",
            "io.millrace.cli")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("io.quarkus..")
        .check(MAIN);
  }

  private static int layer(JavaClass type) {
    return Iterables.indexOf(
        LAYERS, layer -> type.getPackageName().matches("io\\.millrace\\." + layer));
  }
}
