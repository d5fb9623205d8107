#pragma once

constexpr int FACTOR = 2;
