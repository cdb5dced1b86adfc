# A project of its own, built against an installed SDK. See docs/plugins.md.
cmake_minimum_required(VERSION 3.22)
project(MaitreExample LANGUAGES CXX)

find_package(Maitre REQUIRED)
maitre_add_plugin(example mentions.cc)
