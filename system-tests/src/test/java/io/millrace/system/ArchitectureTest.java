package io.millrace.system;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;

/** The module graph keeps the services apart. These are the rules that it cannot hold. */
class ArchitectureTest {
  static final JavaClasses MAIN =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("io.millrace");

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
}
