#pragma once
#define from_inner 9
inner __FILE__
